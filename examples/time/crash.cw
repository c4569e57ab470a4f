/// A train comes off a bridge. The script is on the train.
script Crash {
  param camera: object
  param hero: object
  param bridge: object
  var is_over = false

  on Start {
    letterbox(true)
    play_timeline(self, [Cue("brakes", 0.5), Cue("impact", 2)])
    defer { despawn Timeline on self; letterbox(false); is_over = true }
    race {
      track { wait for Skipped }
      track { wait play() }
    }
  }

  action play() {
    together {
      track train {
        wait at_cue(self, "brakes")
        play_sound(self, "screech")
        wait at_cue(self, "impact")
        wait animate(self, "derail")
        signal train_down
      }
      track span {
        wait at_cue(self, "impact")
        wait animate(bridge, "collapse", 3)
        signal bridge_down
      }
      track stunt {
        wait signal train_down
        wait animate(hero, "climb")
        signal hero_safe
      }
      track shots {
        {
          background { while true { wait animate(camera, "shake", 4) } }
          wait signal train_down
          wait signal bridge_down
          wait signal hero_safe
        }
        wait animate(camera, "pull back")
      }
    }
  }
}

test "the crash ends when every track has signalled" {
  spawn Crash(@camera, @hero, @bridge) on @train
  wait seconds(5.9)
  assert(!Crash(@train).is_over)
  wait seconds(0.3)
  assert(Crash(@train).is_over)
  assert(shown == [
    "letterbox: true", "camera plays shake", "train sounds screech", "train plays derail", "bridge plays collapse",
    "hero plays climb", "camera plays shake", "camera plays pull back", "letterbox: false",
  ], "{shown}")
}

test "skipping the crash stops every track, and still cleans up" {
  spawn Crash(@camera, @hero, @bridge) on @train
  wait seconds(1)
  emit Skipped()
  wait seconds(10)
  assert(shown == ["letterbox: true", "camera plays shake", "train sounds screech", "letterbox: false"], "{shown}")
}
