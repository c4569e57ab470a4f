/// A named moment, in seconds after its timeline starts.
struct Cue { name: name, at: double }

/// Plays cues in the order of their times. A long frame plays every cue that it passes, one after another.
script Timeline {
  param cues: list<Cue, 32>

  /// Comes once for each cue.
  event Cued(cue: name)

  /// Plays from the beginning, even if it is playing.
  fn start() {
    played = 0
    run += 1
    emit Switched(true)
  }

  /// Plays no cue that is not due yet.
  fn stop() { emit Switched(false) }

  query has_played(cue: name) -> bool {
    for position in 0..played {
      if in_order[position].name == cue { return true }
    }
    return false
  }

  /// Ends when a cue plays, or at once if it has played, so a track that was busy misses nothing.
  /// Sentence: at the cue {cue}
  action reach(cue: name) {
    assert(has(cue), "this timeline has no cue named {cue}")
    if has(cue) && !has_played(cue) { wait for Cued where has_played(cue) }
  }

  var in_order = sorted()
  var played = 0
  // Tells the cues that are still queued from an earlier run from those of this one.
  var run = 0

  event Switched(is_playing: bool)
  event Due(of_run: int)

  on Switched(is_playing) restart {
    if !is_playing { return }
    let started = time()
    for cue in in_order {
      // Each wait is measured from the start, so late frames do not add up.
      let left = started + cue.at - time()
      if left > 1e-6 { wait seconds(left) }
      emit Due(run)
      emit Cued(cue.name)
    }
  }

  // A cue counts as played only at its turn in the queue, or a track could run ahead of another's earlier cue.
  on Due(of_run) where of_run == run { played += 1 }

  query has(cue: name) -> bool {
    for known in cues {
      if known.name == cue { return true }
    }
    return false
  }

  // Cues of one time stay as they are listed.
  query sorted() -> list<Cue, 32> {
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
