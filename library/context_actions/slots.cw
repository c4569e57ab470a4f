// Who holds which slot. Only a running visit holds any, and its `defer` frees them.

enum ContextPhase { None, Approach, Entry, Idle, Exit, Link }

enum ContextOutcome {
  /// The spot's behaviour succeeded.
  Done,
  /// The behaviour failed, or the move or clip that led to it.
  Failed,
  /// The spot was removed or disabled, or is outside the area.
  Lost,
  /// A better spot or an order came, or the order was withdrawn.
  CalledAway,
  /// The action was cancelled, so there was no exit.
  Halted,
}

/// Comes as a creature starts each phase. A `Link` is of the spot that it leads to.
event ContextPhaseBegan(creature: object, spot: object, phase: ContextPhase)

/// Comes once for each `Approach` or `Link`, when the slot has been freed.
event ContextLeft(creature: object, spot: object, outcome: ContextOutcome)

/// The spot that a creature is on its way to, at or leaving, or `none`.
query context_spot_of(creature: object) -> object {
  let visit = _context_visit_of(creature)
  return visit < 0 ? none : _context_spots[_context_visits[visit].here.row].spot
}

query context_phase_of(creature: object) -> ContextPhase {
  let visit = _context_visit_of(creature)
  return visit < 0 ? ContextPhase.None : _context_visits[visit].phase
}

const _CONTEXT_VISITS = 256

struct _ContextSlot { row: int = -1, number: int }

/// One run of a creature's action, through one spot or several.
struct _ContextVisit {
  creature: object
  /// Its action has not ended. One that another has replaced is still running, but holds no slot.
  running: bool
  here: _ContextSlot
  /// Reserved before the creature leaves `here`, so that it does not leave for nothing.
  next: _ContextSlot
  phase: ContextPhase
  outcome: ContextOutcome
  wish: _ContextWish
  takes_orders: bool
  /// The ticket of the order that it serves, or 0.
  order: long
  /// Where the creature was when it chose `here`, or got in.
  chosen_at: vec3
  search_at: double
}

var _context_visits: list<_ContextVisit, _CONTEXT_VISITS>

query _context_visit_of(creature: object) -> int {
  for visit in 0.._context_visits.len() {
    if _context_visits[visit].creature == creature && _context_visits[visit].here.row >= 0 { return visit }
  }
  return -1
}

fn _context_add_visit() -> int {
  var visit = 0
  while visit < _context_visits.len() && _context_visits[visit].running { visit += 1 }
  if visit == _CONTEXT_VISITS {
    _context_fault("{_CONTEXT_VISITS} creatures are already using context spots, so {self} cannot")
    return -1
  }
  if visit == _context_visits.len() { _context_visits.push(_ContextVisit()) }
  return visit
}

query _context_lowest_free_slot(row: int) -> _ContextSlot {
  var held: [bool; _CONTEXT_VISITS]
  for visit in 0.._context_visits.len() {
    if _context_visits[visit].here.row == row { held[_context_visits[visit].here.number] = true }
    if _context_visits[visit].next.row == row { held[_context_visits[visit].next.number] = true }
  }
  var slot = _ContextSlot(row)
  while held[slot.number] { slot.number += 1 }
  return slot
}

fn _context_reserve(visit: int, row: int) {
  if row < 0 { return }
  _context_visits[visit].next = _context_lowest_free_slot(row)
  _context_spots[row].taken += 1
}

fn _context_begin_phase(visit: int, phase: ContextPhase) {
  _context_visits[visit].phase = phase
  emit ContextPhaseBegan(self, _context_spots[_context_visits[visit].here.row].spot, phase)
}

// Freeing has no loop, so it needs no budget.
fn _context_free_here(visit: int, outcome: ContextOutcome) {
  let row = _context_visits[visit].here.row
  if row < 0 { return }
  let creature = _context_visits[visit].creature
  _context_visits[visit].here = _ContextSlot()
  _context_spots[row].taken -= 1
  if _context_visits[visit].phase == ContextPhase.None { return }
  // A creature that was interrupted may come straight back.
  if outcome != ContextOutcome.Halted || _context_visits[visit].phase == ContextPhase.Exit {
    _context_start_cooldown(row, creature)
  }
  emit ContextLeft(creature, _context_spots[row].spot, outcome)
}

fn _context_free_all(visit: int) {
  let row = _context_visits[visit].next.row
  if row >= 0 { _context_spots[row].taken -= 1 }
  _context_visits[visit].next = _ContextSlot()
  _context_free_here(visit, ContextOutcome.Halted)
}
