//! A world takes its memory once, and uses it again.

mod common;

use common::world::{compile, config};
use cuewire::runtime::{Action, Fault, FaultKind, Host, Object, ProfileOptions, Stage, World};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Write;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    /// A bit for each kind of fault seen.
    static FAULTS: Cell<u32> = const { Cell::new(0) };
}

struct Counting;

#[allow(unsafe_code)]
// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: as the caller promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Quiet;

impl Host for Quiet {
    fn print(&self, _text: &str, _line_ends: bool) {}

    fn fault(&self, fault: &Fault<'_>) {
        write!(cuewire::runtime::Text::<255>::default(), "{}: {fault}", fault.place).unwrap();
        FAULTS.set(FAULTS.get() | 1 << fault.kind as u32);
    }

    fn resolve(&self, _path: &str) -> Option<u64> {
        Some(0)
    }
}

const BUSY_LEVEL: &str = r#"
    event Hit(target: object, note: string)
    event Echo(depth: int)
    event Flood()
    native fn refuse(target: object)
    fn dive() { dive() }

    script Pot {
      param id: int
      saved var lives = 0
      saved var last_hit_by: object
      on Start { lives += 1; wait seconds(100) }
      on Hit(target, note) where target == self { last_hit_by = target; print("{self} {lives} {note} {1.0 / id}"); despawn }
    }
    native action walk(to: object) -> int
    script Walker {
      state Out { on Tick restart { defer { print("stopped") }; together { track { wait walk(self) }; track { wait for Echo } } }; on Hit { go Home } }
      state Home { on Hit queue(2) { let steps = wait walk(self); print(steps); go Out } }
    }
    script Giant { var room: [int; 200000] }

    script Main {
      var bag: list<int, 1>
      on Tick {
        for i in 0..40 + frame() % 7 * 9 {
          let pot = child(@yard, "pot{i}")
          spawn Pot(i) on pot
          emit Hit(pot, "a long note")
        }
        bag.push(bag[3] / (frame() - frame()))
        refuse(none)
        refuse(self)
        assert(false, "in frame {frame()}")
      }
      on Tick { dive() }
      on Tick { while true { } }
      on Start { spawn Giant(); emit Echo(0); wait frames(2); emit Flood() }
      on Echo(depth) where depth < 70 { emit Echo(depth + 1) }
      on Flood { emit Flood(); emit Flood() }
    }
"#;

#[test]
fn snapshots_and_frames_that_spawn_despawn_and_fault_allocate_nothing() {
    let config = config(|config| {
        (config.budget, config.heap_bytes, config.queue_entries, config.storm_entries) = (1000, 1 << 19, 500, 5000)
    });
    let mut world = World::new(&config, Quiet).unwrap();
    world.bind_untyped("refuse", |call| call.stage().fail("no")).unwrap();
    let poster = world.poster();
    let start = move |_: &Stage, action: Action<i32>, _: Object| poster.finish(action, 1);
    world.bind_action("walk", start, |_: &Stage, _: Action<i32>| {}).unwrap();
    world.load(&compile(BUSY_LEVEL).jit().unwrap()).unwrap();

    let mut snapshot = vec![0; 1 << 20];
    // So that frames are run both with its detours and without.
    let mut profiling = ProfileOptions::default();
    (profiling.one_frame_in, profiling.trace_spans) = (2, 100);
    world.start_profiling(profiling).unwrap();
    let before = ALLOCATIONS.get();
    assert!(before > 0, "the allocator does not count");
    let main = world.add_object("main", 1).unwrap();
    world.spawn("Main", main, &[]).unwrap();
    world.spawn("Walker", main, &[]).unwrap();
    for _ in 0..50 {
        let crate_ = world.add_object("crate", 2).unwrap();
        let pot = world.spawn("Pot", crate_, &[("id", &7)]).unwrap();
        world.spawn("Walker", crate_, &[]).unwrap();
        world.snapshot(&mut snapshot).unwrap();
        world.frame(0.1).unwrap();
        world.restore(&snapshot, |_| {}).unwrap();
        world.frame(0.1).unwrap();
        world.set(pot, "id", &8).unwrap();
        world.destroy(crate_).unwrap();
        world.run_queue();
    }
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert_eq!(FAULTS.get(), (1 << (FaultKind::Stack as u32 + 1)) - 1, "some kind of fault did not happen");
    assert!(world.counts().handlers_run > 5000);
}

#[test]
fn despawned_room_is_used_again_by_any_script() {
    let source = "script Small { param id: int; on Tick where id > 0 { despawn } }
        script Large { var room: [int; 5000]; on Tick { despawn } }";
    let mut world =
        World::new(&config(|config| (config.heap_bytes, config.max_instances) = (128 << 10, 2000)), ()).unwrap();
    world.load(&compile(source).jit().unwrap()).unwrap();
    let empty = world.memory().used_bytes;
    for _ in 0..100 / common::thinning() {
        (0..2000).for_each(|_| _ = world.spawn("Small", Object::NONE, &[("id", &1)]).unwrap());
        world.frame(0.1).unwrap();
        (0..6).for_each(|_| _ = world.spawn("Large", Object::NONE, &[]).unwrap());
        assert!(world.spawn("Large", Object::NONE, &[]).is_err(), "the heap has room to spare");
        world.frame(0.1).unwrap();
        assert_eq!(world.memory().used_bytes, empty);
    }
}
