fn missing_value() { let x = }
fn comparison(n: int) { if n = 3 { print(n) } }
fn other_language() {
  int count = 3
  count++
  print(count)
}
fn pasted() { print(“hello”) }
fn quote() { print("hello) }
fn insert() { print("{1 +}") }
fn escape() { print("\q") }
fn number() { print(1.5f) }
fn operator(a: bool, b: bool) {
  let both = a
    && b
}
fn reserved(in: int) { }
scirpt Door { }
script Gate {
  on Start {
    if true {
      print("never closed")
  }
  state Open { }
}
script Main { }

tree Guard() { succeed }
