const BIG = 1 << 40
const RATIO = 0.1
const GREETING = "hit"
const PRIMES = [2, 3, 5]
const SIZE: int = max(2, PRIMES[1]) + "ab".len()
const LABEL = "{SIZE} of {RATIO:.2}"
struct Door { key: object = @key, tag: name, hinges: [float; 2] = [0.5, 1] }
var doors: [Door; SIZE]
var spare = Door(tag: GREETING, key: @"vault/key")

script Main {
  var one: long = 1
  on Start {
    print(BIG / (1 << 38))          //> 4
    print(one + BIG)                //> 1099511627777
    print(one * RATIO)              //> 0.1
    print(double(RATIO) * 3)        //> 0.30000000000000004
    print(-2147483648)              //> -2147483648
    print(long(-9223372036854775808))  //> -9223372036854775808
    print(int(0xFFFFFFFF))          //> -1
    print(6 / 2 * 0.5)              //> 1.5
    print(2e-3)                     //> 0.002
    let most: long = max(3000000000, 1)
    let least: double = min(abs(-0.1), 1)
    print("{most} {least}")         //> 3000000000 0.1
    print(1e20)                     //> 100000000000000000000.0
    let wide: double = one > 0 ? 0.1 : 2
    print(wide)                     //> 0.1
    let halves: list<float, 4> = PRIMES
    print(halves)                   //> [2.0, 3.0, 5.0]
    print([[1, 2], [3.5, 4]])       //> [[1.0, 2.0], [3.5, 4.0]]
    print(LABEL)                    //> 5 of 0.10
    print(doors[SIZE - 1])          //> Door(key: key, tag: , hinges: [0.5, 1.0])
    print(spare)                    //> Door(key: vault/key, tag: hit, hinges: [0.5, 1.0])
    print(name("un{one}"))          //> #4cade0193e19e371
  }
}
