use crate::client::Client;
use serde_json::json;

const CALLS: &str = "
query twice(x: int) -> int {
  return x * 2 // twice
}
script Lock {
  var turns = 0
  fn turn(by: int) {
    turns += twice(by) // turn
    print(turns) // turned
  }
}
script Main {
  embed lock = Lock()
  on Start {
    lock.turn(1) // first
    lock.turn(2) // second
    for i in 0..3 { // loop
      if i == 1 { // test
        continue // skip
      } else if i == 2 { // other test
        break // leave
      }
    }
    print(0) // last
  }
}";

const WAITS: &str = "
event Ping(n: int)
action walk(steps: int) -> int {
  for _step in 0..steps { // walk
    wait frames(1) // stride
  }
  return steps * 10 // arrive
}
script Other {
  on Start {
    wait frames(1)
    wait frames(5)
    emit Ping(7)
  }
}
script Main {
  on Start {
    spawn Other
    let far = wait walk(2) // go
    while true { // forever
      if far > 0 { // near
        wait for Ping(n) // listen
        wait frames(n - 6) // rest
        break // out
      }
      wait frames(1)
    }
    emit Ping(far) // end
  }
  on Ping(n) where n == 20 {
    print(n) // heard
  }
}";

#[test]
fn over_follows_loops_and_every_way_out_of_them() {
    let mut client = Client::at(CALLS, "first");
    client.goes("next", &["second", "loop", "test", "other test", "loop", "test", "skip", "loop", "test"]);
    client.goes("next", &["other test", "leave", "last"]);
    assert_eq!((client.finish("next"), &*client.said), (0, "2\n6\n0\n"));
}

#[test]
fn in_and_out_go_through_embeds_and_queries() {
    let mut client = Client::at(CALLS, "first");
    client.goes("stepIn", &["turn", "twice"]);
    assert_eq!(client.stack(), ["twice @ twice", "Main.lock: turn @ turn", "Main: on Start (@main) @ first"]);
    assert_eq!(client.variables(2, &["Locals"]), ["by = 1"]);
    assert_eq!(client.variables(2, &["Variables"]), ["self = @main", "turns = 0"]);
    assert_eq!(client.variables(3, &["Variables"]), ["self = @main", "lock.turns = 0"]);
    client.goes("stepOut", &["turned", "second"]);
}

#[test]
fn over_stays_with_its_handler_across_waits_and_then_goes_to_what_runs_next() {
    let mut client = Client::at(WAITS, "go");
    client.goes("next", &["forever", "near", "listen", "rest", "out", "end"]);
    assert_eq!([client.evaluate("far"), client.evaluate("frame()")], ["20", "8"]);
    client.goes("next", &["heard"]);
}

#[test]
fn an_action_has_a_frame_of_its_own_before_and_after_its_waits() {
    let mut client = Client::at(WAITS, "go");
    client.goes("stepIn", &["walk", "stride", "walk", "stride"]);
    assert_eq!(client.stack(), ["walk @ stride", "Main: on Start (@main) @ go"]);
    assert_eq!(client.variables(1, &["Locals"]), ["steps = 2", "_step = 1"]);
    client.goes("stepOut", &["forever"]);
}

#[test]
fn a_step_stays_with_its_instance() {
    let script = "
script Walker {
  param pace: int
  on Start {
    wait frames(pace) // before
    print(pace) // after
  }
}
script Main { on Start { spawn Walker(3); spawn Walker(1) } }";
    let mut client = Client::at(script, "before");
    assert_eq!([client.go("next"), client.evaluate("pace")], ["after", "3"]);
}

#[test]
fn a_step_goes_through_a_change_of_state_and_outlives_a_cancelled_wait() {
    let script = "
event Alarm
script Main {
  on Start { wait frames(2); emit Alarm }
  state Idle {
    on Enter {
      wait frames(100) // doze
    }
    on Alarm { go Alert }
    on Exit {
      print(1) // exit
    }
  }
  state Alert {
    on Enter {
      print(2) // enter
    }
  }
}";
    let mut client = Client::at(script, "doze");
    client.goes("next", &["exit", "enter"]);
    assert_eq!([client.evaluate("state"), client.evaluate("state == Alert")], ["Alert", "true"]);
}

#[test]
fn a_tree_is_stepped_node_by_node_with_a_frame_for_each_subtree() {
    let script = "
tree Look(times: int) {
  sequence { // inner
    check times > 1 // check
    do { wait frames(1) } // pause
  }
}
tree Guard() {
  selector { // top
    fail // fail
    do Look(2) // look
  }
}
script Main {
  on Start {
    wait Guard() // run
    print(1) // done
  }
}";
    let mut client = Client::at(script, "run");
    client.goes("stepIn", &["top", "fail", "look", "inner", "check"]);
    assert_eq!(client.stack(), ["Look @ check", "Guard @ look", "Main: on Start (@main) @ run"]);
    assert_eq!(client.evaluate("times"), "2");
    client.goes("stepOut", &["done"]);
}

#[test]
fn it_can_stop_on_entry() {
    let mut client = Client::adapter(CALLS, "none".as_ref());
    client.start(json!({"program": "main.cw", "stopOnEntry": true}));
    client.ask("configurationDone", json!({}));
    assert_eq!(client.event("stopped")["reason"], "entry");
    assert_eq!(client.stack(), ["Main: on Start (@main) @ first"]);
}
