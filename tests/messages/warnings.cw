event Hit(target: object, amount: int, kind: name)

script Main {
  var forgotten = 0
  on Start {
    let spare = 1
    let _kept = 2
    for i in 5..0 { print(4294967296 * 4294967296) }
    var speeds = [1.0, 2.0]
    if frame() > 1 { speeds[2] = 0 }
    normalize(vec3(speeds[0], 0, 0))
    match frame() { 1, 1 => { }; _ => { }; 2 => { } }
    return
    print("never")
  }
  on Hit(amount) where amount > 10 && amount < 5 { }
  on Hit(kind) where kind == "axe" && kind == "frost" { }
  on Hit(target) where target == self && !(self == target) { }
  on Hit(amount, kind) where amount > 5 && amount < 10 { }
  on Tick(dt: float) { print(float) }
}

script Door {
  event Opened()
  state Shut { on Hit ignore { go Shut } }
  state Open { }
}
