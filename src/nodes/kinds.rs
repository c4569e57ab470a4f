//! The table of node types. The compiler, the catalogue and the drawings all read it.

use crate::graph::{Arithmetic, Binary, Compare, Unary};
use std::sync::LazyLock;

pub(crate) struct Kind {
    pub name: &'static str,
    pub role: Role,
    /// Its fields. One with no type holds text.
    pub settings: Slots,
    pub inputs: Slots,
    pub outputs: Slots,
    /// Its flow outputs, in pin order.
    pub exits: Slots,
    pub doc: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Declaration,
    /// A declaration that flow starts from.
    Entry,
    Flow,
    /// A node of a behaviour tree. Each of its flow outputs leads to a child.
    Tree,
    Data,
    Comment,
}

pub(crate) struct Slots {
    pub fixed: Vec<Slot>,
    /// There are more, which come from the node's settings or from a declaration.
    pub is_open: bool,
}

/// A pin or a setting.
pub(crate) struct Slot {
    pub name: &'static str,
    pub ty: &'static str,
    pub is_optional: bool,
}

const BINARY: [(&str, Binary); 18] = [
    ("add", Binary::Arithmetic(Arithmetic::Add)),
    ("subtract", Binary::Arithmetic(Arithmetic::Subtract)),
    ("multiply", Binary::Arithmetic(Arithmetic::Multiply)),
    ("divide", Binary::Arithmetic(Arithmetic::Divide)),
    ("remainder", Binary::Arithmetic(Arithmetic::Remainder)),
    ("shift_left", Binary::Arithmetic(Arithmetic::ShiftLeft)),
    ("shift_right", Binary::Arithmetic(Arithmetic::ShiftRight)),
    ("bit_and", Binary::Arithmetic(Arithmetic::BitAnd)),
    ("bit_or", Binary::Arithmetic(Arithmetic::BitOr)),
    ("bit_xor", Binary::Arithmetic(Arithmetic::BitXor)),
    ("equal", Binary::Compare(Compare::Equal)),
    ("not_equal", Binary::Compare(Compare::NotEqual)),
    ("less", Binary::Compare(Compare::Less)),
    ("less_or_equal", Binary::Compare(Compare::LessOrEqual)),
    ("greater", Binary::Compare(Compare::Greater)),
    ("greater_or_equal", Binary::Compare(Compare::GreaterOrEqual)),
    ("and", Binary::And),
    ("or", Binary::Or),
];
const UNARY: [(&str, Unary); 3] = [("negate", Unary::Negate), ("not", Unary::Not), ("bit_not", Unary::Complement)];

/// Each is `type | settings | inputs | outputs | exits | doc`. `?` marks what may be left out, and `…` an open list.
#[rustfmt::skip]
const TABLE: [(Role, &[&str]); 6] = [
    (Role::Declaration, &[
        "script | name, saved?: bool | | | | A script. Its members name it in their `in`. With `saved`, its current state is saved.",
        "state | name | | | | A state of a script. Its handlers name it in their `in`.",
        "action_type | name, params?: fields, returns? | … | | | A type whose values are the actions that name it in their `implements`.",
        "struct | name, fields?: fields | … | | | A struct. A field's pin holds its default.",
        "enum | name, variants: names | | | | An enum.",
        "event | name, fields?: fields | … | | | An event; in a script, an output. A field's pin holds its default.",
        "const | name, as? | value | value | | A constant.",
        "var | name, as?, saved?: bool, was?: names | value? | value | | A variable of a script, or a global. Its input is its initial value.",
        "param | name, as?, was?: names | value? | value | | A param of a script. Its input is its default.",
        "embed | name, script | … | … | … | A copy of another script, with its params, functions, variables and outputs as pins.",
    ]),
    (Role::Entry, &[
        "on | name, of?, policy? | where?: bool, holds?: whole, … | … | next | Runs when an event comes that passes the filters on its pins.",
        "function | name, params?: fields, returns?, query?: bool, action?: bool, implements?, native?: bool, body?: bool | … | … | next | A function, query, action or native. A parameter's output is its argument, and its input its default.",
        "scene | name, params?: fields, input_triggers?: names, output_triggers?: names, local_triggers?: names | … | | next, cleanup | An action whose wires run side by side. A parameter's pin holds its default.",
        "tree | name, params?: fields, implements? | … | … | next | A behaviour tree, which leads to its top node. Its pins are as a function's.",
        "test | name, scene? | | | next | A test, which `cuewire test` runs, after starting what its `scene` places.",
    ]),
    (Role::Flow, &[
        "call | name, of?, script?, evaluate?: names | … | result | next | Calls a function or query, and keeps its result.",
        "let | name?, as?, const?: bool | value | value | next | Keeps a value as it is now.",
        "local | name?, as? | value? | value | next | A variable of this handler or function, which starts afresh each time flow comes here.",
        "locate | name? | target | value | next | Finds an item or field now, to be read or set later.",
        "set | of?, name?, operator? | target?, value | | next | Changes a variable, or the item or field that `target` leads to.",
        "branch | | condition: bool | | then, else | Goes one of two ways.",
        "match | cases: names | value, … | | …, else | Goes out by the first case whose input equals the value.",
        "while | | condition: bool | | body, done | Runs its body as long as the condition holds.",
        "for_range | name?, inclusive?: bool | from: whole, to: whole, step?: whole | index: whole | body, done | Runs its body for each number of a range.",
        "for_each | name? | items | item | body, done | Runs its body for each item of an array or list.",
        "break | | | | | Leaves the innermost loop by its `done`.",
        "continue | | | | | Goes on to the next pass of the innermost loop.",
        "return | | value? | | | Ends the handler or function.",
        "wait_frames | until? | frames: int | | next | Waits for some frames.",
        "wait_seconds | until? | seconds: double | | next | Waits for some time: a scene's Delay.",
        "wait_until | until? | condition: bool | | next | Waits until the condition holds: a scene's When.",
        "wait_for | name, of?, until? | where?: bool, … | … | next | Waits for an event that passes the filters on its pins.",
        "wait | name, of?, until?, evaluate?: names | … | result | next | Runs an action to its end, and keeps its result.",
        "run | until?, evaluate?: names | the action, … | result | next | Runs the action that a value holds to its end.",
        "together | tracks: names | | | …, next | Runs its tracks side by side, until all have ended.",
        "race | tracks: names | | | …, next | Runs its tracks side by side until one ends, and cancels the rest.",
        "signal | name | | | next | Raises a signal of the outermost `together` or `race`.",
        "wait_signal | name | | | next | Waits until a signal is raised.",
        "background | | | | body, next | Runs its body as a track, which is cancelled when the block is left.",
        "defer | | | | body, next | Runs its body when the block is left or cancelled.",
        "block | | | | body, next | Runs its body as a block, and then its `defer`s.",
        "go | name | | | | Cancels this handler, leaves the current state and enters another.",
        "on_trigger | name | | | next | Starts when a trigger of the scene in its `in` fires.",
        "wait_trigger | name | | | next | In a scene, waits until a trigger has fired.",
        "fire | name | | | next | In a scene, fires a trigger, unless it has fired already.",
        "wait_all | | | | next | In a scene, goes on once flow has come by every wire into it.",
        "random | cases: names | … | | … | In a scene, goes out by one case. Each case's input is its weight, or 1.",
        "loop | until? | times?: whole | | body, done | In a scene, runs its body again each time that all of it has ended.",
        "end | | | | | Ends a scene, and cancels what still runs in it.",
        "emit | name, evaluate?: names | …, to object?: object | | next | Queues an event, for everyone or for one object.",
        "spawn | name, evaluate?: names | …, on?: object | | next | Queues the start of a script.",
        "despawn | name? | on?: object | | next | Queues the end of the scripts on an object, or with no object of this instance.",
        "push | | items, item | | next | Adds an item at the end of a list.",
        "pop | | items | result | next | Takes the last item from a list.",
        "remove_at | | items, index: whole | | next | Takes an item out of a list.",
        "clear | | items | | next | Empties a list.",
        "fill | | items, item | | next | Sets every item of an array.",
        "to_portal | of | | | | Sends flow to a `flow_portal`, as a wire would.",
        "flow_portal | name? | | | next | Where flow that goes into its `to_portal`s comes out.",
    ]),
    (Role::Tree, &[
        "check | | condition: bool | | | Succeeds if the condition holds.",
        "do | name, of?, script?, evaluate?: names | … | | | Calls a function, action or tree. It fails only on a `false` result.",
        "do_action | evaluate?: names | the action, … | | | Runs the action or tree that a value holds. It fails only on a `false` result.",
        "do_flow | | | | body | Runs flow nodes, which may wait, and succeeds.",
        "succeed | | | | | Succeeds.",
        "fail | | | | | Fails.",
        "keep_running | | | | | Runs until it is halted.",
        "sequence | children: names | | | … | Runs its children in turn, until one fails.",
        "selector | children: names | | | … | Runs its children in turn, until one succeeds.",
        "reactive_sequence | children: names | | | … | A sequence that starts from its first child on every tick.",
        "reactive_selector | children: names | | | … | A selector that starts from its first child on every tick.",
        "memory_sequence | children: names | | | … | A sequence that, after a halt, starts at the child that was halted.",
        "random_selector | children: names | … | | … | A selector that draws its children. Each one's input is its weight, or 1.",
        "parallel | children: names, evaluate?: names | successes?: int, failures?: int | | … | Ticks all its children, until enough have succeeded (all) or failed (1).",
        "switch | cases: names | value, … | | …, else | Runs the child of the first case whose input equals the value, or fails.",
        "reactive_switch | cases: names | value, … | | …, else | A switch that reads its value on every tick.",
        "invert | | | | child | Fails if its child succeeds, and succeeds if it fails.",
        "always_succeed | | | | child | Succeeds when its child ends.",
        "always_fail | | | | child | Fails when its child ends.",
        "repeater | | times?: int | | child | Runs its child again while it succeeds, up to a number of times or for ever.",
        "retry | | times?: int | | child | Runs its child again while it fails, up to a number of times or for ever.",
        "timeout | | seconds: double | | child | Halts its child and fails, once the time has passed.",
        "cooldown | | seconds: double | | child | Fails for some time after its child succeeds.",
        "delay | | seconds: double | | child | Waits, and then runs its child.",
        "once | | | | child | Runs its child to its end one time, and from then on gives that result.",
        "each | name? | items | item | child | Runs its child for each item of an array or list, until it fails.",
    ]),
    (Role::Data, &[
        "get | of?, name?, script? | on?: object | value | | Reads a variable, param, constant or enum variant, or an output of another node.",
        "query | name, of?, script?, evaluate?: names | … | result | | Calls a query.",
        "in_state | name, of?, script? | on?: object | result: bool | | Whether a state is current.",
        "make | name, evaluate?: names | … | result | | Makes a struct from its fields.",
        "literal | | value | value | | One value for many pins.",
        "self | | | value: object | | The object that the running instance is on.",
        "field | name | value | result | | A field of a struct or `vec3`.",
        "index | | items, index: whole | result | | An item of an array or list.",
        "len | | items | result: int | | The length of a string, array or list.",
        "contains | | items, item | result: bool | | Whether an array or list has an item.",
        "array | | … | result | | An array or list of what is on the pins `0`, `1` and so on.",
        "repeat | | item, count: whole | result | | An array or list of copies of one item.",
        "format | text | … | result: string | | A text, with the value of the pin `x` in place of `{x}` or `{x:.2}`.",
        "select | | condition: bool, then, else | result | | One of two values. The other is not evaluated.",
        "add | | a, b | result | | `a + b`: numbers, vectors or strings.",
        "subtract | | a, b | result | | `a - b`",
        "multiply | | a, b | result | | `a * b`",
        "divide | | a, b | result | | `a / b`. Whole numbers drop the remainder.",
        "remainder | | a: number, b: number | result: number | | `a % b`",
        "negate | | a | result | | `-a`",
        "shift_left | | a: whole, b: whole | result: whole | | `a << b`",
        "shift_right | | a: whole, b: whole | result: whole | | `a >> b`",
        "bit_and | | a, b | result | | The bits that both have.",
        "bit_or | | a, b | result | | The bits that either has.",
        "bit_xor | | a, b | result | | The bits that just one has.",
        "bit_not | | a: whole | result: whole | | Every bit, flipped.",
        "equal | | a, b | result: bool | | `a == b`",
        "not_equal | | a, b | result: bool | | `a != b`",
        "less | | a, b | result: bool | | `a < b`",
        "less_or_equal | | a, b | result: bool | | `a <= b`",
        "greater | | a, b | result: bool | | `a > b`",
        "greater_or_equal | | a, b | result: bool | | `a >= b`",
        "and | | a: bool, b: bool | result: bool | | Whether both hold. `b` is evaluated only if `a` does.",
        "or | | a: bool, b: bool | result: bool | | Whether either holds. `b` is evaluated only if `a` does not.",
        "not | | a: bool | result: bool | | The opposite.",
        "data_portal | name? | value | value | | Gives a value a name, for `from_portal`s to fetch.",
        "from_portal | of | | value | | The value that goes into a `data_portal`, as a wire would bring it.",
    ]),
    (Role::Comment, &[
        "comment | text? | | | | A titled box around a group of nodes. It changes nothing.",
    ]),
];

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let kind = |role: Role, row: &'static str| {
        let mut columns = row.split('|').map(str::trim);
        let [name, settings, inputs, outputs, exits, doc] = std::array::from_fn(|_| columns.next().unwrap_or_default());
        let [settings, inputs, outputs, exits] = [settings, inputs, outputs, exits].map(Slots::parse);
        Kind { name, role, settings, inputs, outputs, exits, doc }
    };
    TABLE.iter().flat_map(|&(role, rows)| rows.iter().map(move |row| kind(role, row))).collect()
});

impl Role {
    pub fn name(self) -> &'static str {
        ["declaration", "event", "flow", "tree", "data", "comment"][self as usize]
    }
}

impl Kind {
    pub fn all() -> &'static [Kind] {
        &KINDS
    }

    pub fn named(name: &str) -> Option<&'static Kind> {
        KINDS.iter().find(|kind| kind.name == name)
    }

    pub fn is_declaration(&self) -> bool {
        matches!(self.role, Role::Declaration | Role::Entry)
    }

    pub fn is_loop(&self) -> bool {
        self.exits.has("done")
    }

    /// Whether flow that leaves by a pin is in a body, which comes back to this node when the flow stops.
    pub fn has_body_at(&self, exit: &str) -> bool {
        match self.role {
            Role::Tree => true,
            _ if self.settings.has("tracks") => exit != "next",
            _ => exit == "body" && self.exits.has("body"),
        }
    }

    /// The field that lists more flow outputs, if it has one.
    pub fn exit_list(&self) -> Option<&'static str> {
        ["cases", "tracks", "children"].into_iter().find(|list| self.settings.has(list))
    }

    /// Whether its parameters are outputs.
    pub fn is_routine(&self) -> bool {
        matches!(self.name, "function" | "tree")
    }

    pub fn is_only_for_scenes(&self) -> bool {
        matches!(self.name, "on_trigger" | "wait_trigger" | "fire" | "wait_all" | "random" | "loop" | "end")
    }

    pub fn takes_time(&self) -> bool {
        self.name.starts_with("wait") || matches!(self.name, "run" | "together" | "race" | "background" | "loop")
    }

    /// Whether it has the flow input `in`.
    pub fn has_entrance(&self) -> bool {
        matches!(self.role, Role::Flow | Role::Tree) && !matches!(self.name, "flow_portal" | "on_trigger")
    }

    /// Whether flow leaves it only if it is bypassed, by `next`.
    pub fn ends_flow(&self) -> bool {
        matches!(self.name, "return" | "break" | "continue" | "go" | "end")
    }

    pub fn can_be_bypassed(&self) -> bool {
        matches!(self.role, Role::Flow | Role::Tree) && !self.name.ends_with("_portal")
            || matches!(self.name, "embed" | "on" | "test")
    }

    pub fn binary(&self) -> Option<Binary> {
        BINARY.iter().find(|(name, _)| *name == self.name).map(|(_, operator)| *operator)
    }

    pub fn unary(&self) -> Option<Unary> {
        UNARY.iter().find(|(name, _)| *name == self.name).map(|(_, operator)| *operator)
    }

    pub fn name_of_binary(operator: Binary) -> &'static str {
        BINARY.iter().find(|(_, other)| *other == operator).map_or("", |(name, _)| name)
    }

    pub fn name_of_unary(operator: Unary) -> &'static str {
        UNARY.iter().find(|(_, other)| *other == operator).map_or("", |(name, _)| name)
    }

    /// The pin that a fault of such a node is about.
    pub fn faulting_pin(&self) -> &'static str {
        match self.name {
            "divide" | "remainder" => "b",
            "index" | "remove_at" => "index",
            "push" | "pop" => "items",
            "set" => "value",
            "emit" => "to object",
            "spawn" | "despawn" | "get" | "in_state" => "on",
            _ => "",
        }
    }
}

impl Slots {
    fn parse(list: &'static str) -> Slots {
        let slot = |slot: &'static str| {
            let (name, ty) = slot.split_once(": ").unwrap_or((slot, ""));
            Slot { name: name.trim_end_matches('?'), ty, is_optional: name.ends_with('?') }
        };
        let fixed = list.split(", ").filter(|slot| !matches!(*slot, "" | "…")).map(slot).collect();
        Slots { fixed, is_open: list.contains('…') }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|fixed| fixed == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + '_ {
        self.fixed.iter().map(|slot| slot.name)
    }
}
