// Which spot a creature should take.

/// A sphere that follows an object. With no centre it is everywhere, and once its centre is destroyed, nowhere.
struct ContextArea { centre: object, radius: float = 10 }

/// The spot that `context_seek` would take now, or with `within: 0`, `context_pass_by`. It reserves nothing.
query context_best(
  creature: object,
  category: name = "",
  within: float = 30,
  area: ContextArea = ContextArea(),
) -> object {
  let row = _context_search(creature, _ContextWish(category: category, within: within, area: area))
  return row < 0 ? none : _context_spots[row].spot
}

const _CONTEXT_DISTANCE_PER_POINT = 10
const _CONTEXT_MARGIN = 0.25

enum _ContextWay { Search, Forced, OnlyOrders }

/// What a creature is after. A search `within` 0 is one in passing.
struct _ContextWish { way: _ContextWay, spot: object, category: name, within: float, area: ContextArea }

query _context_score(row: int, away: float) -> float {
  return _context_spots[row].design.priority - away / _CONTEXT_DISTANCE_PER_POINT
}

query _context_is_in_area(row: int, area: ContextArea) -> bool {
  if area.centre == none { return true }
  if !exists(area.centre) { return false }
  return distance(context_position(area.centre), context_position(_context_spots[row].spot)) <= area.radius
}

/// A creature's own slots count as free, since it gives them up to start anew.
query _context_has_room(row: int, creature: object) -> bool {
  var taken = _context_spots[row].taken
  if taken < _context_spots[row].design.slots { return true }
  let visit = _context_visit_of(creature)
  if visit >= 0 && (_context_visits[visit].here.row == row || _context_visits[visit].next.row == row) { taken -= 1 }
  return taken < _context_spots[row].design.slots
}

/// Whether a spot is clearly better than the one that a visit has. It must be so from where that was chosen too, or a
/// path that leads past a rival would make the creature dither.
query _context_outbids(row: int, visit: int, from: vec3) -> bool {
  let held = _context_visits[visit].here.row
  let rival_at = context_position(_context_spots[row].spot)
  let held_at = context_position(_context_spots[held].spot)
  for point in [from, _context_visits[visit].chosen_at] {
    let lead = _context_score(row, distance(point, rival_at)) - _context_score(held, distance(point, held_at))
    if !(lead > _CONTEXT_MARGIN) { return false }
  }
  return true
}

/// The row of the best spot, or -1. Of equals, the lowest row wins.
query _context_search(
  creature: object,
  wish: _ContextWish,
  except: int = -1,
  linked_from: int = -1,
  challenging: int = -1,
) -> int {
  if !exists(creature) || wish.way == _ContextWay.OnlyOrders { return -1 }
  if wish.way == _ContextWay.Forced {
    let row = _context_row_of(wish.spot)
    return row >= 0 && _context_is_open(row) && _context_has_room(row, creature) ? row : -1
  }
  let from = context_position(creature)
  var best = -1
  var bar = -1e30
  for row in 0.._context_spots.len() {
    // What needs no call to the engine comes first. A spot scores its priority at most.
    if wish.category != "" && _context_spots[row].design.category != wish.category { continue }
    if row == except || _context_spots[row].design.priority <= bar || !_context_is_open(row) { continue }
    if linked_from >= 0 && _context_direct_link(linked_from, row).place == none { continue }
    let away = distance(from, context_position(_context_spots[row].spot))
    let reach = wish.within > 0 ? wish.within : _context_spots[row].design.range
    let score = _context_score(row, away)
    if !(away <= reach && score > bar) || _context_is_cooling(row, creature) { continue }
    if !_context_is_in_area(row, wish.area) || !_context_has_room(row, creature) { continue }
    if challenging >= 0 && !_context_outbids(row, challenging, from) { continue }
    best = row
    bar = score
  }
  return best
}
