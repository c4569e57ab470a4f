//! `cuewire explain`.

mod common;

use common::{cuewire, cuewire_on};

#[test]
fn filters_say_why_a_condition_is_not_batched() {
    let source = "event Hit(target: object, amount: int, note: string<8>)
native query is_awake() -> bool
query strong(amount: int) -> bool { return amount > 9 }
script Pot {
  param armour: int
  param label: string<8>
  var health = 3
  on Hit(target, amount) where health > 0 && target != self && amount > 0 && amount >= armour * 2 { }
  on Hit(target, amount) where !(target != self || amount < armour) { }
  on Hit(amount) where amount == armour { }
  on Hit(target, amount) { if target != self || health < 1 { return }; if amount > armour { health -= 1 } }
  on Hit(amount) { if 9 / amount > 1 && amount == armour { health -= 1 } }
  on Hit(target) where target == self && health > 0 || target == none { }
  on Hit(target) where is_awake() && target == self { }
  on Hit(amount, note) where amount - armour > 0 && note == label && strong(amount) && 9 / amount > 1 { }
  on Start where armour > 0 { }
  on Tick { }
}";
    insta::assert_snapshot!("filters", cuewire_on(source, &["explain", "--filters"]).stdout);
}

#[test]
fn memory_accounts_for_every_byte() {
    let text = cuewire(&["explain", "examples/level", "--memory"]).stdout;
    let scripts: Vec<&str> = text.split("\n\n").filter(|part| part.starts_with("script ")).collect();
    assert_eq!(scripts.len(), 10);
    for script in scripts {
        let (mut next_offset, mut sum) = (0, 0);
        for row in script.lines().skip(2) {
            let size: u64 = row[9..15].trim().parse().unwrap();
            if let Ok(offset) = row[..8].trim().parse::<u64>() {
                assert_eq!(offset, next_offset, "{script}");
                next_offset += size;
            }
            sum += size;
        }
        assert!(script.contains(&format!(": {sum} bytes an instance")), "{script}");
    }
    insta::assert_snapshot!("memory", cuewire(&["explain", "examples/level/chest.cwg", "--memory"]).stdout);
}

#[test]
fn the_ir_has_embeds_expanded_and_effects_in_order() {
    let source = "script Counter {
  param limit: int
  var count = 0
  fn bump() -> bool { count += 1; return count == limit }
}
script Main {
  var seen: [int; 4]
  embed runes = Counter(limit: 3)
  on Start { for i in 0..4 { seen[i] += int(runes.bump()); wait frames(1) } }
}";
    insta::assert_snapshot!("ir", cuewire_on(source, &["explain", "--ir"]).stdout);
}

#[test]
fn generated_code_calls_nothing_but_itself_and_the_table() {
    let clif = cuewire(&["explain", "examples/level", "--clif"]).stdout;
    assert!(clif.contains("; Pot: on Damaged (one instance)") && clif.contains("call_indirect"));
    let assembly = cuewire(&["explain", "examples/level", "--asm"]).stdout;
    let calls: Vec<&str> =
        assembly.lines().filter_map(|line| line.split_once("  call ")).map(|(_, target)| target).collect();
    assert!(calls.len() > 50 && calls.iter().all(|target| !target.starts_with("0x")), "{calls:?}");
}
