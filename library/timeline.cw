/// A named moment, in seconds after its timeline starts.
struct Cue { name: name, at: double }

/// Comes once for each cue, with the object that its `Timeline` is on.
event Cued(timeline: object, cue: name)

/// Starts a timeline on an object, in place of any that is there. `despawn Timeline on` that object stops it.
/// Sentence: play a timeline on {timeline}
fn play_timeline(timeline: object, cues: list<Cue, 32>) {
  despawn Timeline on timeline
  spawn Timeline(cues) on timeline
}

/// Ends when a cue plays. If it has played, it ends in this frame, so a track that was busy misses nothing.
/// With no such cue or timeline, it faults and ends.
/// Sentence: at the cue {cue} of {timeline}
action at_cue(timeline: object, cue: name) {
  // Asking through the queue keeps the cues in order, and finds a timeline that has only just been spawned.
  emit TimelineAsked(cue) to timeline
  race {
    track { wait for TimelinePassed(timeline: at, cue: passed) where at == timeline && passed == cue }
    track {
      wait frames(1)
      while exists(timeline) && Timeline(timeline).has(cue) { wait for TimelineStopped(timeline: at) where at == timeline }
    }
  }
}

event TimelineAsked(cue: name)
event TimelinePassed(timeline: object, cue: name)
event TimelineStopped(timeline: object)

/// Plays cues in the order of their times. A long frame plays each cue that it passes.
script Timeline {
  param cues: list<Cue, 32>
  var played: list<name, 32>

  on Start {
    let started = time()
    for cue in in_order() {
      // Each wait is measured from the start, so late frames do not add up.
      let left = started + cue.at - time()
      if left > 1e-6 { wait seconds(left) }
      played.push(cue.name)
      emit Cued(self, cue.name)
      emit TimelinePassed(self, cue.name)
    }
  }

  on TimelineAsked(cue) {
    assert(has(cue), "this timeline has no cue named {cue}")
    if played.contains(cue) || !has(cue) { emit TimelinePassed(self, cue) }
  }

  on Stop { emit TimelineStopped(self) }

  query has(cue: name) -> bool {
    for known in cues {
      if known.name == cue { return true }
    }
    return false
  }

  // Cues of one time stay as they are listed.
  query in_order() -> list<Cue, 32> {
    var all = cues
    for last in 1..all.len() {
      for position in last..0 step -1 {
        let later = all[position - 1]
        if later.at <= all[position].at { break }
        all[position - 1] = all[position]
        all[position] = later
      }
    }
    return all
  }
}
