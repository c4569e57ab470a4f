// Leading a creature from outside. An order holds no slot: the creature reserves one as it obeys.

/// Forces a creature to a spot, in place of any order that it has, and gives whether the behaviour there succeeded.
/// It fails once the creature has not been obeying for `patience` seconds. Cancelling it withdraws the order.
/// Sentence: send {creature} to the spot {spot}
action context_send(creature: object, spot: object, patience: double = 10) -> bool {
  return wait _context_order(creature, _ContextWish(_ContextWay.Forced, spot), patience, 0)
}

/// One spot, or with `none` a search on purpose. A `stay` over 0 ends the stage after that many seconds of idle.
struct ContextStage { spot: object, category: name, within: float = 30, area: ContextArea, stay: double }

/// Emit it `to` a sequencer to end its current stage.
event ContextAdvance()

/// Stages count from 0.
event ContextStageBegan(sequencer: object, stage: int)

/// Comes after the last stage, or after one that failed.
event ContextSequenceEnded(sequencer: object, completed: bool)

/// Leads a creature through stages, from when it starts. Despawning it lets the creature go.
script ContextSequencer {
  /// With `none`, the object that it is on.
  param creature: object = none
  param stages: list<ContextStage, 16>
  param loops = false
  /// As for `context_send`.
  param patience = 10.0

  on Start {
    var going = true
    var number = 0
    while going && number < stages.len() {
      let stage = stages[number]
      var wish = _ContextWish(category: stage.category, within: stage.within, area: stage.area)
      if stage.spot != none { wish = _ContextWish(_ContextWay.Forced, stage.spot) }
      emit ContextStageBegan(self, number)
      race {
        track { wait for ContextAdvance }
        track { going = wait _context_order(creature == none ? self : creature, wish, patience, stage.stay) }
      }
      number = loops ? (number + 1) % max(stages.len(), 1) : number + 1
    }
    emit ContextSequenceEnded(self, going)
  }
}

const _CONTEXT_ORDERS = 64

enum _ContextAnswer { Open, Succeeded, Failed }

/// A row with the ticket 0 is free.
struct _ContextOrder { ticket: long, creature: object, wish: _ContextWish, answer: _ContextAnswer }

var _context_orders: list<_ContextOrder, _CONTEXT_ORDERS>
var _context_last_ticket: long

action _context_order(creature: object, wish: _ContextWish, patience: double, stay: double) -> bool {
  let row = _context_add_order(creature, wish)
  if row < 0 { return false }
  defer { _context_orders[row].ticket = 0 }
  var obeyed_at = time()
  var idled = double(0)
  while true {
    let before = time()
    wait frames(1)
    if _context_orders[row].answer != _ContextAnswer.Open { break }
    let visit = _context_visit_of(creature)
    if visit >= 0 && _context_visits[visit].order == _context_orders[row].ticket {
      obeyed_at = time()
      if _context_visits[visit].phase == ContextPhase.Idle { idled += time() - before }
      if stay > 0 && idled >= stay - 1e-6 { return true }
    } else if !exists(creature) || time() - obeyed_at >= patience - 1e-6 {
      break
    }
  }
  return _context_orders[row].answer == _ContextAnswer.Succeeded
}

fn _context_add_order(creature: object, wish: _ContextWish) -> int {
  var row = 0
  while row < _context_orders.len() && _context_orders[row].ticket != 0 { row += 1 }
  if row == _CONTEXT_ORDERS {
    _context_fault("there are already {_CONTEXT_ORDERS} orders to use context spots, so {creature} gets none")
    return -1
  }
  if row == _context_orders.len() { _context_orders.push(_ContextOrder()) }
  _context_answer_order(_context_order_of(creature).ticket, false)
  _context_last_ticket += 1
  _context_orders[row] = _ContextOrder(_context_last_ticket, creature, wish)
  return row
}

/// The creature's open order, or one with the ticket 0.
query _context_order_of(creature: object) -> _ContextOrder {
  for order in _context_orders {
    if order.ticket != 0 && order.creature == creature && order.answer == _ContextAnswer.Open { return order }
  }
  return _ContextOrder()
}

fn _context_answer_order(ticket: long, succeeded: bool) {
  if ticket == 0 { return }
  for row in 0.._context_orders.len() {
    if _context_orders[row].ticket == ticket && _context_orders[row].answer == _ContextAnswer.Open {
      _context_orders[row].answer = succeeded ? _ContextAnswer.Succeeded : _ContextAnswer.Failed
    }
  }
}

/// Takes up a new order if a spot can serve it, and reserves that unless the creature has it already.
fn _context_take_order(visit: int) -> bool {
  if !_context_visits[visit].takes_orders { return false }
  let order = _context_order_of(self)
  if order.ticket == 0 || order.ticket == _context_visits[visit].order { return false }
  let here = _context_visits[visit].here.row
  // Stages that search move on from the spot of the stage before.
  let row = _context_search(self, order.wish, except: _context_visits[visit].order == 0 ? -1 : here)
  if row < 0 { return false }
  _context_visits[visit].order = order.ticket
  _context_visits[visit].wish = order.wish
  if row != here { _context_reserve(visit, row) }
  return true
}
