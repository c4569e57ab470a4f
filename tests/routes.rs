//! Finding listeners by lookup, against the interpreter, which offers each event to every instance in turn.

mod common;

use common::dice::Dice;
use common::on_both_back_ends;
use common::world::{compile, on_each_back_end};
use cuewire::runtime::{Config, Host, Instance, Object, Stage, World};
use std::sync::{Arc, Mutex, OnceLock};

#[test]
fn an_event_for_an_object_keeps_the_order_of_handlers_and_then_of_spawns() {
    let source = "event Hit(target: object, by: object)
script First {
  param id: int
  on Hit(target) where target == self { print(\"a{id}\") }
  on Hit(by) where by == self { print(\"b{id}\") }
  on Hit(target) { if self != target { return }; print(\"c{id}\") }
}
script Deaf { }
script Second { param id: int; on Hit(target) where target == self && id != 4 { print(\"d{id}\") } }
script Main {
  on Start {
    spawn Second(1) on @x; spawn First(2) on @x; spawn Deaf() on @x; spawn First(3) on @y; spawn Second(4) on @x
    spawn First(5) on @x; spawn Second(6); spawn First(7)
    emit Hit(@x, @y)
    emit Hit(none, @z)
    spawn First(8) on @x
  }
}";
    let heard = on_both_back_ends(source, &[]).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(heard, "a2 a5 b3 c2 c5 d1 a7 c7 d6");
}

#[test]
fn an_index_keeps_spawn_order_through_any_spawns_despawns_and_new_keys() {
    let source = "event Call(key: long)
script Ear { param id: int; param code: long; on Call(key) where key == code { print(id) } }
script Caller { on Tick { for key in 0..90 { emit Call(long(key) << 31) } } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        world.load(program).unwrap();
        world.spawn("Caller", Object::NONE, &[]).unwrap();
        let (mut dice, mut ears, mut next_id) = (Dice(7), Vec::<(Instance, i32, i64)>::new(), 0);
        for frame in 0..40 {
            for _ in 0..60 {
                let (code, chosen) = ((dice.roll(90) as i64) << 31, dice.roll(ears.len().max(1)));
                // The crowd grows, and then dwindles to nothing.
                match dice.roll(10) + if frame < 20 { 0 } else { 5 } {
                    0..6 => {
                        next_id += 1;
                        let ear = world.spawn("Ear", Object::NONE, &[("id", &next_id), ("code", &code)]).unwrap();
                        ears.push((ear, next_id, code));
                    }
                    _ if ears.is_empty() => {}
                    6..8 => {
                        world.set(ears[chosen].0, "code", &code).unwrap();
                        ears[chosen].2 = code;
                    }
                    _ => world.despawn(ears.remove(chosen).0).unwrap(),
                }
            }
            world.frame(0.0).unwrap();
            let mut expected = ears.clone();
            expected.sort_by_key(|&(_, id, code)| (code, id));
            assert_eq!(log.take(), Vec::from_iter(expected.iter().map(|(_, id, _)| id.to_string())), "frame {frame}");
        }
    });
}

/// Sets a var each time that it hears of a line.
#[derive(Clone, Default)]
struct Meddler {
    /// The address of the stage, and the instance.
    target: Arc<OnceLock<(usize, Instance)>>,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Host for Meddler {
    #[allow(unsafe_code)]
    fn print(&self, text: &str, _line_ends: bool) {
        let &(stage, instance) = self.target.get().unwrap();
        // SAFETY: the world outlives its frame, and a stage may be used from inside a callback.
        unsafe { &*std::ptr::with_exposed_provenance::<Stage>(stage) }.set(instance, "count", &100).unwrap();
        self.lines.lock().unwrap().push(text.into());
    }
}

#[test]
fn a_var_written_in_a_callback_changes_after_the_event() {
    let compiled = compile("script Main { var count = 0; on Tick { for _pass in 0..3 { count += 1; print(count) } } }");
    for program in [compiled.interpreted(), compiled.jit().unwrap()] {
        let host = Meddler::default();
        let mut world = World::new(&Config::default(), host.clone()).unwrap();
        world.load(&program).unwrap();
        let instance = world.spawn("Main", Object::NONE, &[]).unwrap();
        host.target.set((std::ptr::from_ref::<Stage>(&world).expose_provenance(), instance)).unwrap();
        world.frame(0.0).unwrap();
        assert_eq!(*host.lines.lock().unwrap(), ["1", "2", "3"]);
        assert_eq!(world.get::<i32>(instance, "count").unwrap(), 100);
    }
}
