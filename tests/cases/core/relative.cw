// A relative reference is the way from a sample to its part, taken from another object.

const SAMPLE: object = @"prefabs/door"

query handle_of(door: object) -> object {
  return relative(door, SAMPLE, @"prefabs/door/frame/handle")
}

fn next_door() -> object {
  print("once")
  return @"hall/west"
}

native fn play(anim: name<animation> = "idle")

script Main {
  var own = relative(target: @"a/b", object: self, base: @a)

  on Start {
    print(own)                                                  //> main/b
    print(handle_of(@"hall/east") == @"hall/east/frame/handle") //> true
    print(handle_of(none))                                      //> none
    print(relative(next_door(), @a, @"a/b"))                    //> once
                                                                //> hall/west/b
    play()                                                      //> [host] play(idle)
  }
}
