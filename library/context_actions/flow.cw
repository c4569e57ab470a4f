// What a creature's tree runs. Each action fails at once with no spot to take, and else gives whether the last
// behaviour succeeded.

/// Uses the best spot that has the creature in its range. The category "" is any.
/// Sentence: use a {category} spot in passing
action context_pass_by(category: name = "", area: ContextArea = ContextArea(), hops: int = 0) -> bool {
  return wait _context_visit(_ContextWish(category: category, area: area), hops)
}

/// Uses the best spot within a distance, whatever its range. Then it follows up to `hops` direct links.
/// Sentence: seek a {category} spot within {within}
action context_seek(category: name = "", within: float = 30, area: ContextArea = ContextArea(), hops: int = 0) -> bool {
  return wait _context_visit(_ContextWish(category: category, within: within, area: area), hops)
}

/// Uses one spot, whatever its score, range and cooldown. It fails if that is full or disabled.
/// Sentence: use the spot {spot}
action context_force(spot: object) -> bool {
  return wait _context_visit(_ContextWish(_ContextWay.Forced, spot), 0)
}

/// Carries out what `context_send` or a sequencer asks of this creature.
/// Sentence: obey any order to use a spot
action context_obey() -> bool {
  return wait _context_visit(_ContextWish(_ContextWay.OnlyOrders), 0)
}

const _CONTEXT_SEARCH_SECONDS = 0.25

action _context_visit(wish: _ContextWish, hops: int) -> bool {
  // The `defer` comes first: the budget may run out half way through starting, and code before it could add a charge
  // to it.
  var visit = -1
  defer {
    if visit >= 0 {
      _context_free_all(visit)
      _context_visits[visit].running = false
    }
  }
  _context_start(wish, ref visit)
  if visit < 0 { return false }
  var done = false
  race {
    track { wait until _context_is_over(visit) }
    track { done = wait _context_flow(visit, hops) }
  }
  return done
}

query _context_is_over(visit: int) -> bool {
  return !exists(self) || (_context_visits[visit].here.row < 0 && _context_visits[visit].next.row < 0)
}

/// Searches and reserves with no wait between, so two creatures cannot take one slot.
fn _context_start(own_wish: _ContextWish, ref visit: int) {
  let takes_orders = own_wish.way != _ContextWay.Forced
  let order = takes_orders ? _context_order_of(self) : _ContextOrder()
  var wish = order.wish
  var ticket = order.ticket
  var row = -1
  if ticket != 0 {
    // A visit that is under way serves the order itself, and so leaves its spot properly.
    let current = _context_visit_of(self)
    if current >= 0 && _context_visits[current].takes_orders { return }
    row = _context_search(self, wish)
  }
  if row < 0 {
    wish = own_wish
    ticket = 0
    row = _context_search(self, wish)
  }
  if row >= 0 { visit = _context_add_visit() }
  if visit < 0 { return }
  // A reactive node starts its new child before it halts the old one, which may hold this very slot.
  let replaced = _context_visit_of(self)
  if replaced >= 0 { _context_free_all(replaced) }
  _context_visits[visit] = _ContextVisit(self, running: true, wish: wish, takes_orders: takes_orders, order: ticket)
  _context_reserve(visit, row)
}

action _context_flow(visit: int, hops: int) -> bool {
  var hops_left = hops
  var link = ContextLink()
  while _context_visits[visit].next.row >= 0 {
    let row = _context_turn_to_next(visit)
    let inside = wait _context_arrive(visit, link)
    link = ContextLink()
    if inside {
      wait _context_idle(visit)
      if _context_is_over(visit) { return false }
      if hops_left > 0 && _context_reserve_hop(visit) { hops_left -= 1 }
      let next = _context_visits[visit].next.row
      if next >= 0 { link = _context_direct_link(row, next) }
      if link.place == none { wait _context_exit(visit) }
    }
    _context_free_here(visit, _context_visits[visit].outcome)
  }
  return _context_visits[visit].outcome == ContextOutcome.Done
}

fn _context_turn_to_next(visit: int) -> int {
  _context_visits[visit].here = _context_visits[visit].next
  _context_visits[visit].next = _ContextSlot()
  _context_visits[visit].phase = ContextPhase.None
  _context_visits[visit].chosen_at = context_position(self)
  _context_visits[visit].search_at = time() + _CONTEXT_SEARCH_SECONDS
  return _context_visits[visit].here.row
}

/// By the link if there is one, and else by approach and entry. Gives whether the creature is in.
action _context_arrive(visit: int, link: ContextLink) -> bool {
  let row = _context_visits[visit].here.row
  let spot = _context_spots[row].spot
  var way_in = link
  if link.place == none {
    if _context_must_leave(visit) { return false }
    way_in = _context_nearest_zone(row, ContextLinkKind.Entry, self)
    _context_begin_phase(visit, ContextPhase.Approach)
    var there = false
    race {
      track { wait _context_watch(visit) }
      track {
        there = wait context_move(self, way_in.place == none ? spot : way_in.place)
        if !there { _context_conclude(visit, false) }
      }
    }
    if !there { return false }
  }
  _context_begin_phase(visit, link.place == none ? ContextPhase.Entry : ContextPhase.Link)
  let inside = wait _context_cross(way_in, spot)
  if !inside { _context_conclude(visit, false) }
  return inside
}

action _context_idle(visit: int) {
  let slot = _context_visits[visit].here
  _context_visits[visit].chosen_at = context_position(self)
  while !_context_must_leave(visit) {
    _context_begin_phase(visit, ContextPhase.Idle)
    let behaviour = _context_spots[slot.row].design.behaviour
    var ended = false
    race {
      track { wait _context_watch(visit) }
      track {
        let succeeded = wait behaviour(_context_spots[slot.row].spot, slot.number)
        // A behaviour can end on an event, before this handler has seen that it was replaced.
        ended = !_context_is_over(visit)
        if ended { _context_conclude(visit, succeeded) }
      }
    }
    if !ended || _context_visits[visit].order == 0 { return }
    // The sender gets a turn to give its next order, which a direct link may serve.
    wait frames(1)
    if !_context_take_order(visit) || _context_visits[visit].next.row >= 0 { return }
  }
}

action _context_exit(visit: int) {
  let next = _context_visits[visit].next.row
  var goal = next >= 0 ? _context_spots[next].spot : _context_visits[visit].wish.area.centre
  if !exists(goal) { goal = self }
  let way_out = _context_nearest_zone(_context_visits[visit].here.row, ContextLinkKind.Exit, goal)
  _context_begin_phase(visit, ContextPhase.Exit)
  wait _context_cross(way_out, way_out.place)
}

/// Plays a link's clip, or with no clip walks it.
action _context_cross(link: ContextLink, place: object) -> bool {
  if link.clip != "" { return wait context_animate(self, link.clip, place) }
  if link.place != none { return wait context_move(self, place) }
  return true
}

fn _context_conclude(visit: int, succeeded: bool) {
  if !succeeded && !_context_is_open(_context_visits[visit].here.row) {
    _context_visits[visit].outcome = ContextOutcome.Lost
    return
  }
  _context_visits[visit].outcome = succeeded ? ContextOutcome.Done : ContextOutcome.Failed
  _context_answer_order(_context_visits[visit].order, succeeded)
}

fn _context_reserve_hop(visit: int) -> bool {
  if _context_visits[visit].outcome != ContextOutcome.Done || _context_visits[visit].order != 0 { return false }
  let row = _context_visits[visit].here.row
  _context_reserve(visit, _context_search(self, _context_visits[visit].wish, except: row, linked_from: row))
  return _context_visits[visit].next.row >= 0
}

/// Runs beside approach and idle, and ends when the creature should leave.
action _context_watch(visit: int) {
  wait frames(1)
  while !_context_must_leave(visit) { wait frames(1) }
}

/// If so, it notes why, and reserves any spot to go on to.
fn _context_must_leave(visit: int) -> bool {
  let row = _context_visits[visit].here.row
  _context_visits[visit].outcome = ContextOutcome.CalledAway
  if _context_take_order(visit) { return _context_visits[visit].next.row >= 0 }
  let order = _context_visits[visit].order
  if order != 0 && order != _context_order_of(self).ticket { return true }

  let wish = _context_visits[visit].wish
  if !_context_is_open(row) || !_context_is_in_area(row, wish.area) {
    _context_visits[visit].outcome = ContextOutcome.Lost
    _context_reserve(visit, _context_search(self, wish, except: row))
    return true
  }
  if wish.way != _ContextWay.Search || _context_visits[visit].search_at - time() > 1e-6 { return false }
  _context_visits[visit].search_at = time() + _CONTEXT_SEARCH_SECONDS
  _context_reserve(visit, _context_search(self, wish, except: row, challenging: visit))
  return _context_visits[visit].next.row >= 0
}
