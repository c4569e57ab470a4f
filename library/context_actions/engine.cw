// What context actions need of an engine. Each body stands in for it until the game binds the native.

native query context_position(of: object) -> vec3 { return _context_stand_in(of).at }

/// Walks a creature to a place, and gives whether it got there.
/// Sentence: {creature} goes to {place}
native action context_move(creature: object, place: object) -> bool {
  const SPEED = 4
  var before = time()
  while exists(creature) && exists(place) && _context_stand_in(place).reachable {
    let way = context_position(place) - context_position(creature)
    let stride = float((time() - before) * SPEED)
    if length(way) <= stride + 1e-3 {
      context_put(creature, context_position(place))
      return true
    }
    context_put(creature, context_position(creature) + normalize(way) * stride)
    before = time()
    wait frames(1)
  }
  return false
}

/// Plays a clip that leaves the creature at a place, or with `none` where it is. Gives whether it played to its end.
/// Sentence: {creature} plays {clip}, ending at {place}
native action context_animate(creature: object, clip: name, place: object?) -> bool {
  wait seconds(0.5)
  if !exists(creature) || (place != none && !(exists(place) && _context_stand_in(place).reachable)) { return false }
  _context_store(_ContextStandIn(creature, context_position(place == none ? creature : place), clip: clip))
  return true
}

/// Tells the stand-ins where an object is, and whether a move or a clip can end there. A game has no use for it.
fn context_put(what: object, at: vec3, reachable: bool = true) { _context_store(_ContextStandIn(what, at, reachable)) }

struct _ContextStandIn { what: object, at: vec3, reachable: bool = true, clip: name }

var _context_stand_ins: list<_ContextStandIn, 512>

query _context_stand_in(what: object) -> _ContextStandIn {
  for known in _context_stand_ins {
    if known.what == what { return known }
  }
  return _ContextStandIn(what)
}

fn _context_store(stand_in: _ContextStandIn) {
  for index in 0.._context_stand_ins.len() {
    if _context_stand_ins[index].what == stand_in.what {
      _context_stand_ins[index] = stand_in
      return
    }
  }
  _context_stand_ins.push(stand_in)
}
