// Spots, and the table in which searches find them. Names that start with `_` are the library's own.

/// What a creature does at a spot, with itself as `self`. Slots count from 0.
action type ContextBehaviour(spot: object, slot: int) -> bool

/// Stays for three seconds.
tree ContextLinger(spot: object, slot: int) : ContextBehaviour { do seconds(3) }

enum ContextLinkKind { Entry, Exit, Direct }

/// A zone to enter from, a zone to exit to, or another spot to move straight to.
struct ContextLink { kind: ContextLinkKind, place: object, clip: name }

/// Makes its object a place for creatures to use. Spawn it or embed it, one to an object.
script ContextSpot {
  param category: name = ""
  /// How near a creature must be to find it in passing.
  param range = 5.0
  /// One point is worth ten units of distance.
  param priority = 0.0
  param slots = 1
  param behaviour: ContextBehaviour = ContextLinger
  /// Seconds for which a creature that has left does not find it again.
  param cooldown = 10.0
  /// Played where no link names a clip.
  param entry_clip: name = ""
  param exit_clip: name = ""
  param links: list<ContextLink, 8> = []
  /// Whether it starts enabled.
  param enabled = true

  var _row = -1

  on Start {
    _row = _context_add_spot(self, enabled)
    _publish()
  }

  // The host or a reload may change a param at any time.
  on Tick { _publish() }

  on _ContextSwitched(enabled: wanted) where _row >= 0 { _context_spots[_row].enabled = wanted }

  on Stop where _row >= 0 { _context_spots[_row].placed = false }

  fn _publish() {
    if _row < 0 { return }
    _context_spots[_row].design =
      _ContextDesign(category, range, priority, slots, behaviour, cooldown, entry_clip, exit_clip, links)
  }
}

/// Switches a spot on or off, at its turn in the queue. Creatures leave one that is off.
/// Sentence: set whether {spot} is enabled: {enabled}
fn context_enable(spot: object, enabled: bool = true) { emit _ContextSwitched(enabled) to spot }

/// How many more creatures a spot would take. 0 if it is disabled or no spot.
query context_free_slots(spot: object) -> int {
  let row = _context_row_of(spot)
  if row < 0 || !_context_is_open(row) { return 0 }
  return max(_context_spots[row].design.slots - _context_spots[row].taken, 0)
}

event _ContextSwitched(enabled: bool)

const _CONTEXT_SPOTS = 256
const _CONTEXT_REMEMBERED = 8

struct _ContextDesign {
  category: name
  range: float
  priority: float
  slots: int
  behaviour: ContextBehaviour
  cooldown: float
  entry_clip: name
  exit_clip: name
  links: list<ContextLink, 8>
}

struct _ContextCooldown { creature: object, ends: double }

struct _ContextSpotRow {
  spot: object
  placed: bool
  enabled: bool
  taken: int
  design: _ContextDesign
  cooldowns: [_ContextCooldown; _CONTEXT_REMEMBERED]
  oldest_cooldown: int
}

// Rows never move, and that of a removed spot lasts until its last creature is out.
var _context_spots: list<_ContextSpotRow, _CONTEXT_SPOTS>

fn _context_fault(problem: string) { assert(false, problem) }

fn _context_add_spot(spot: object, enabled: bool) -> int {
  var row = _context_row_of(spot)
  if spot == none || (row >= 0 && _context_spots[row].placed) {
    _context_fault("a context spot needs an object of its own, and is on {spot}")
    return -1
  }
  // A spot that is put back has its old row, so slots that are still held stay counted.
  if row < 0 {
    row = 0
    while row < _context_spots.len() && (_context_spots[row].placed || _context_spots[row].taken > 0) { row += 1 }
    if row == _CONTEXT_SPOTS {
      _context_fault("there are already {_CONTEXT_SPOTS} context spots, so {spot} is left out")
      return -1
    }
    if row == _context_spots.len() { _context_spots.push(_ContextSpotRow()) }
    _context_spots[row] = _ContextSpotRow(spot)
  }
  _context_spots[row].placed = true
  _context_spots[row].enabled = enabled
  return row
}

query _context_row_of(spot: object) -> int {
  for row in 0.._context_spots.len() {
    if _context_spots[row].spot == spot { return row }
  }
  return -1
}

query _context_is_open(row: int) -> bool {
  return _context_spots[row].placed && _context_spots[row].enabled && exists(_context_spots[row].spot)
}

query _context_is_cooling(row: int, creature: object) -> bool {
  for cooldown in _context_spots[row].cooldowns {
    if cooldown.creature == creature && cooldown.ends - time() > 1e-6 { return true }
  }
  return false
}

fn _context_start_cooldown(row: int, creature: object) {
  let oldest = _context_spots[row].oldest_cooldown
  _context_spots[row].cooldowns[oldest] = _ContextCooldown(creature, time() + _context_spots[row].design.cooldown)
  _context_spots[row].oldest_cooldown = (oldest + 1) % _CONTEXT_REMEMBERED
}

/// The entry or exit link nearest to an object. With none, its place is `none` and its clip the spot's own.
query _context_nearest_zone(row: int, kind: ContextLinkKind, near: object) -> ContextLink {
  let from = context_position(near)
  var nearest = ContextLink(kind)
  var least = 0.0
  for link in _context_spots[row].design.links {
    if link.kind != kind || !exists(link.place) { continue }
    let away = distance(from, context_position(link.place))
    if nearest.place == none || away < least {
      nearest = link
      least = away
    }
  }
  if nearest.clip == "" && kind == ContextLinkKind.Entry { nearest.clip = _context_spots[row].design.entry_clip }
  if nearest.clip == "" && kind == ContextLinkKind.Exit { nearest.clip = _context_spots[row].design.exit_clip }
  return nearest
}

/// The link from one spot straight to another. With none, its place is `none`.
query _context_direct_link(from: int, row: int) -> ContextLink {
  for link in _context_spots[from].design.links {
    if link.kind == ContextLinkKind.Direct && link.place == _context_spots[row].spot { return link }
  }
  return ContextLink()
}
