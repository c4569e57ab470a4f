//! JIT memory is freed with its program. This has a process to itself, since it reads the process's mappings.
#![cfg(target_os = "linux")]

mod common;

use cuewire::runtime::{Config, World};

fn anonymous_code_bytes() -> u64 {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let code = maps
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|fields| fields[1].contains('x') && fields.len() == 5);
    let address = |digits: &str| u64::from_str_radix(digits, 16).unwrap();
    code.map(|fields| fields[0].split_once('-').map(|(start, end)| address(end) - address(start)).unwrap()).sum()
}

#[test]
fn code_lives_until_the_last_world_and_program_let_go() {
    let before = anonymous_code_bytes();
    let program = common::world::compile("script Main { on Tick { print(frame()) } }").jit().unwrap();
    let mut world = World::new(&Config::default(), ()).unwrap();
    let library = world.load(&program).unwrap();
    drop(program);
    assert!(anonymous_code_bytes() > before);
    let mut recompiler = cuewire::Recompiler::new();
    let in_use = Vec::from_iter((0..50).map(|number| {
        let mut sources = cuewire::Sources::new();
        sources
            .add("a.cw", format!("script Other {{ on Tick {{ }} }}\nscript Main {{ on Tick {{ print({number}) }} }}"));
        world.reload(library, recompiler.compile(sources).program().unwrap()).unwrap();
        anonymous_code_bytes()
    }));
    assert_eq!(in_use[49], in_use[1]);
    drop(recompiler);
    world.unload(library).unwrap();
    assert_eq!(anonymous_code_bytes(), before);
}
