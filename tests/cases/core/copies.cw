// Aggregates go by address wherever that cannot be noticed. These are the places where it could be.
struct Pair { a: int, b: int }
var shared = [1, 2, 3]
var log: list<int, 8>

fn scribble() -> int { shared[0] += 10; return 0 }
fn first_after_change(items: [int; 3]) -> int { scribble(); return items[0] }
fn overwrite(old: [int; 3], ref new: [int; 3]) { new[0] = 99; new[1] = old[0] }
fn both(ref a: int, ref b: int) { a += 1; b += a }
query sum(items: [int; 3], extra: int) -> int { return items[0] + extra }
fn note(n: int) -> int { log.push(n); return n }
query swapped(pair: Pair) -> Pair { return Pair(pair.b, pair.a) }

script Main {
  on Start {
    print(first_after_change(shared))   //> 1
    print(sum(shared, scribble()))      //> 11
    var local = [1, 2, 3]
    overwrite(local, ref local)
    print(local)                        //> [99, 1, 3]
    var n = 1
    both(ref n, ref n)
    print(n)                            //> 4
    var pair = Pair(1, 2)
    pair = Pair(a: pair.b, b: pair.a)
    print("{pair} {swapped(pair)}")     //> Pair(a: 2, b: 1) Pair(a: 1, b: 2)
    local[note(1)] += note(2) + min(b: note(3), a: note(4))
    print("{local} {log}")              //> [99, 6, 3] [1, 2, 3, 4]
    print("{log.len()} {log.pop()} {log.len()}")  //> 4 4 3
    var v = vec3(1, 2, 3)
    v.y += 5
    var rows = [[0; 2]; 2]
    rows[1][note(0)] = 7
    rows = [rows[1]; 2]
    print("{v} {rows}")                 //> (1.0, 7.0, 3.0) [[7, 0], [7, 0]]
    for item in log { if item == 1 { log.clear() }; print(item) }  //> 1
    print(n > 9 ? note(5) : note(6))    //> 6
    print(log)                          //> [6]
  }
}
