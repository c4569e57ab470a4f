//! A workload in Cuewire, embedded through the Rust API.

use super::engine::{self, Engine, Event};
use super::{Counts, Kind, Peer, Runner, Workload, tools};
use cuewire::runtime::{self as cw, Action, Argument, Config, EventId, Fault, Host, Object, Stage, Value, World};
use cuewire::{Compiled, Program, Sources};

const DT: f64 = 1.0 / 32.0;

/// What `cuewire bindgen` would write.
macro_rules! event {
    ($name:ident, $signature:literal, $size:literal, $($field:ident: $ty:ident at $offset:literal),*) => {
        pub struct $name { $(pub $field: $ty),* }

        impl Value for $name {
            type Passing = cw::ByAddress;
            const SIZE: usize = $size;
            const ALIGN: usize = 8;

            fn signature(out: &mut dyn std::fmt::Write) -> std::fmt::Result {
                out.write_str($signature)
            }

            fn read(bytes: &[u8]) -> Self {
                $name { $($field: Value::read(&bytes[$offset..])),* }
            }

            fn write(&self, bytes: &mut [u8]) {
                $(self.$field.write(&mut bytes[$offset..]);)*
            }
        }

        impl cw::Event for $name {
            const NAME: &'static str = stringify!($name);
        }
    };
}

event!(Damaged, "Damaged{target: object, source: object, amount: int}", 24,
    target: Object at 0, source: Object at 8, amount: i32 at 16);
event!(ZoneEntered, "ZoneEntered{zone: object, who: object}", 16, zone: Object at 0, who: Object at 8);

impl Host for Engine {
    #[inline]
    fn print(&self, text: &str, _line_ends: bool) {
        self.print(text.as_bytes());
    }

    fn fault(&self, fault: &Fault<'_>) {
        panic!("{}: {fault}", fault.place);
    }
}

pub struct Scripts {
    world: World,
    kind: Kind,
    damaged: EventId<Damaged>,
    zone_entered: EventId<ZoneEntered>,
    /// By the engine's number.
    objects: Vec<Object>,
}

pub fn with_engine(source: &str) -> Sources {
    let mut sources = Sources::new();
    sources.add("engine.cw", tools::read("engine.cw"));
    sources.add("workload.cw", source);
    sources
}

pub fn program(compiled: &Compiled, peer: Peer, stem: &str) -> Program {
    match peer {
        Peer::Jit => compiled.jit().expect("it compiles"),
        Peer::Interpreter => compiled.interpreted(),
        _ => {
            let library = tools::output(&format!("aot-{stem}.so"));
            compiled.build(&library, &Default::default()).expect("it builds");
            Program::open(library).expect("it loads")
        }
    }
}

pub fn world(program: &Program) -> Result<World, cw::Error> {
    let mut config = Config::default();
    // The budget is counted as ever. Only its size is raised, which Mandelbrot needs.
    config.budget = 1 << 40;
    (config.max_instances, config.max_objects) = (1 << 17, (1 << 17) - 1);
    let mut world = World::new(&config, Engine::new())?;
    world.bind("report", |stage: &Stage, value: i32| engine_of(stage).report(value))?;
    world.bind("add", |_: &Stage, a: i32, b: i32| engine::add(a, b))?;
    world.bind("play", |stage: &Stage, target: Object, clip: i32| {
        engine_of(stage).play(stage.id(target).unwrap_or_default() as i32, clip)
    })?;
    world.bind_action("walk", |_: &Stage, _: Action, _: Object| {}, |_: &Stage, _: Action| {})?;
    world.load(program)?;
    Ok(world)
}

fn engine_of(stage: &Stage) -> &Engine {
    stage.host().expect("it is the host")
}

impl Scripts {
    pub fn new(workload: &Workload, peer: Peer, more_source: &str) -> Scripts {
        let sources = with_engine(&(tools::read(&format!("{}.cw", workload.stem)) + more_source));
        let compiled = cuewire::compile(&sources).finish().expect("it has no errors");
        let mut world = world(&program(&compiled, peer, workload.stem)).expect("it loads");
        let (damaged, zone_entered) = (world.event().expect("it fits"), world.event().expect("it fits"));
        Scripts { world, kind: workload.kind, damaged, zone_entered, objects: vec![Object::NONE] }
    }

    /// Starts instances, each on an object of its own.
    pub fn add(&mut self, script: &str, count: u32) {
        (0..count).try_for_each(|_| self.spawn(|world, on| world.spawn(script, on, &[]))).expect("there is room");
        self.world.run_queue();
    }

    fn spawn_level(&mut self, [pots, barrels, creatures, triggers]: Counts) -> Result<(), cw::Error> {
        let hud = self.world.add_object("", 0)?;
        self.world.spawn("Hud", hud, &[])?;
        self.objects = vec![hud];
        (0..pots).try_for_each(|_| self.spawn(|world, on| world.spawn("Pot", on, &[])))?;
        (0..barrels).try_for_each(|i| self.spawn_with("Barrel", "armour", |_| i % 10))?;
        (0..creatures).try_for_each(|i| self.spawn_with("Creature", "speed", |_| (1 + i % 4) as f32))?;
        (0..triggers).try_for_each(|_| self.spawn_with("Trigger", "pad", |on| on))
    }

    fn spawn_with<T: Argument>(
        &mut self,
        script: &str,
        param: &str,
        value: impl Fn(Object) -> T,
    ) -> Result<(), cw::Error> {
        self.spawn(|world, on| world.spawn(script, on, &[(param, &value(on))]))
    }

    fn spawn(&mut self, spawn: impl Fn(&World, Object) -> Result<cw::Instance, cw::Error>) -> Result<(), cw::Error> {
        let object = self.world.add_object("", self.objects.len() as u64)?;
        self.objects.push(object);
        // The queue is smaller than the largest level.
        if self.objects.len().is_multiple_of(4096) {
            self.world.run_queue();
        }
        spawn(&self.world, object).map(drop)
    }

    #[inline(always)]
    fn post(&self, event: &Event) {
        let (target, other) = (self.objects[event.target as usize], self.objects[event.other as usize]);
        let posted = match event.kind {
            engine::DAMAGED => self.world.post(self.damaged, &Damaged { target, source: other, amount: event.amount }),
            _ => self.world.post(self.zone_entered, &ZoneEntered { zone: target, who: other }),
        };
        posted.expect("the queue has room");
    }
}

impl Runner for Scripts {
    fn setup(&mut self, counts: Counts) {
        let spawned = match self.kind {
            Kind::Level { .. } | Kind::Load(_) => self.spawn_level(counts),
            _ => self.world.spawn("Main", Object::NONE, &[]).map(drop),
        };
        spawned.expect("there is room");
        self.world.run_queue();
    }

    fn run(&mut self, events: &[Event]) {
        for event in events {
            self.post(event);
            if self.kind == Kind::RoundTrip {
                self.world.run_queue();
            }
        }
        self.world.frame(DT).expect("it runs");
    }

    fn clear(&mut self) {
        self.objects.iter().for_each(|&object| self.world.destroy(object).expect("it exists"));
        self.world.run_queue();
    }

    fn bytes(&mut self, events: &[Event]) -> Option<u64> {
        events.iter().for_each(|event| self.post(event));
        let bytes = self.world.memory().used_bytes;
        self.run(&[]);
        Some(bytes)
    }

    fn engine(&self) -> &Engine {
        engine_of(&self.world)
    }
}
