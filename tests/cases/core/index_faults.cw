struct Loot { kind: name = "dust", count: int = 1 }
fn add(ref n: int) { n += 5; print(n) }

script Main {
  var bag: list<Loot, 2>
  var grid: [[int; 2]; 2]
  var far: long = 4294967296
  on Start {
    print(bag[0].count)             //! fault index
    //> 1
    bag[0].count += 3               //! fault index
    print(bag.pop())                //! fault index
    //> Loot(kind: dust, count: 1)
    bag.remove_at(0)                //! fault index
    grid[far][0] = 1                //! fault index
    add(ref grid[0][-frame()])      //! fault index
    //> 5
    print("{bag} {grid}")           //> [] [[0, 0], [0, 0]]
  }
}
