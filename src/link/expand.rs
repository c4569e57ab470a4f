//! Expanding embeds: each copy gets its own variables, functions and outputs, and its params are substituted.

use super::identity::node_id;
use crate::check::{Checked, Element, Reaction, Stored, Trigger};
use crate::diagnostic::Report;
use crate::ir::{
    Action, Block, Callee, EventRef, Exit, Expr, Function, FunctionId, MemberRef, Op, Program, Routine, Script, Step,
    Timing, TreeStep, Type,
};
use crate::limits::MAX_EMBEDDED_NODES;
use crate::source::{Origin, Sources};
use cuewire_runtime::internal::manifest::{EventKind, Lineage};
use cuewire_runtime::internal::outline::{self, Outline};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// What has a place in a script's program order. Each has the variable for its part's current state, if that has states.
pub(super) enum Listed {
    Handler(Reaction, Option<Expr>),
    FirstState(Expr),
}

/// By script.
pub(super) struct Expanded {
    /// With their embed paths.
    pub members: Vec<Vec<Stored>>,
    pub listed: Vec<Vec<Listed>>,
    /// With their parts, and no more.
    pub outlines: Vec<Outline>,
    pub outputs: Vec<Vec<u32>>,
}

/// A script, or one embedded copy in it.
struct Part {
    template: usize,
    path: String,
    /// Its path with the ids of nodes in the place of their names.
    id: String,
    embed_path: u32,
    /// What each of the template's members has become.
    members: Vec<Expr>,
    first_function: u32,
}

struct Expander<'a> {
    checked: &'a Checked,
    sources: &'a Sources,
    program: &'a mut Program,
    /// The parts of each script.
    parts: Vec<Vec<Part>>,
    /// The number of each top-level function, or the position of each script's function among its own.
    homes: Vec<Home>,
    embed_paths: HashMap<String, u32>,
    outputs: HashMap<(u32, u32), u32>,
    /// By script: the part, name and number of each output that it mentions.
    mentioned: Vec<BTreeSet<(u32, String, u32)>>,
    lists_arguments: bool,
}

#[derive(Clone, Copy)]
enum Home {
    TopLevel(u32),
    InScript(u32),
}

/// The part whose code is being copied.
#[derive(Clone, Copy)]
struct Here {
    script: u32,
    part: u32,
}

/// Fills in the program's functions, and its scripts but for their handlers.
pub(super) fn expand(
    checked: &Checked,
    sources: &Sources,
    program: &mut Program,
    has_hooks: bool,
    report: &mut Report,
) -> Option<Expanded> {
    check_size(checked, report)?;
    let mut homes = vec![Home::InScript(0); checked.functions.len()];
    for script in &checked.scripts {
        script.functions.iter().zip(0..).for_each(|(id, position)| homes[id.0 as usize] = Home::InScript(position));
    }
    checked.top_level.iter().zip(0..).for_each(|(id, number)| homes[id.0 as usize] = Home::TopLevel(number));
    let mut expander = Expander {
        checked,
        sources,
        program,
        parts: Vec::new(),
        homes,
        embed_paths: HashMap::new(),
        outputs: HashMap::new(),
        mentioned: vec![BTreeSet::new(); checked.scripts.len()],
        lists_arguments: has_hooks,
    };

    let (mut members, mut next_function) = (vec![Vec::new(); checked.scripts.len()], checked.top_level.len() as u32);
    for (script, members) in members.iter_mut().enumerate() {
        expander.parts.push(Vec::new());
        expander.add_part(script, script, Default::default(), &[], members, &mut next_function);
    }
    checked.top_level.iter().for_each(|&id| _ = expander.copy(id, None));
    for script in 0..checked.scripts.len() as u32 {
        for part in 0..expander.parts[script as usize].len() as u32 {
            let functions = &checked.scripts[expander.part(Here { script, part }).template].functions;
            functions.iter().for_each(|&id| _ = expander.copy(id, Some(Here { script, part })));
        }
    }
    let listed = (0..checked.scripts.len() as u32).map(|script| expander.add_script(script)).collect();
    let outlines = (0..checked.scripts.len()).map(|script| expander.outline(script)).collect();
    let outputs =
        expander.mentioned.iter().map(|outputs| outputs.iter().map(|&(_, _, event)| event).collect()).collect();
    Some(Expanded { members, listed, outlines, outputs })
}

/// Adds up what expanding would copy, without copying it.
fn check_size(checked: &Checked, report: &mut Report) -> Option<()> {
    fn size_of(checked: &Checked, script: usize, sizes: &mut [Option<(u64, u64)>]) -> (u64, u64) {
        if let Some(size) = sizes[script] {
            return size;
        }
        let template = &checked.scripts[script];
        let nodes = |id: &FunctionId| checked.functions[id.0 as usize].node_count();
        let (mut own, mut embedded) =
            (1 + template.members.len() as u64 + template.functions.iter().map(nodes).sum::<u64>(), 0);
        for element in &template.elements {
            match element {
                Element::Handler(Reaction { function, .. }) | Element::Initialise(function) => own += nodes(function),
                Element::FirstState => {}
                Element::Embed { script, .. } => {
                    let (inner_own, inner_embedded) = size_of(checked, *script as usize, sizes);
                    embedded += inner_own + inner_embedded;
                }
            }
        }
        *sizes[script].insert((own, embedded))
    }
    let (mut sizes, mut total) = (vec![None; checked.scripts.len()], 0);
    for (index, script) in checked.scripts.iter().enumerate() {
        total += size_of(checked, index, &mut sizes).1;
        if total > MAX_EMBEDDED_NODES {
            let message =
                format!("with `{}`, embeds make the program larger than {MAX_EMBEDDED_NODES} nodes", script.name);
            report
                .error("limit", script.origin, message)
                .help("each embed is a full copy; `spawn` the larger scripts instead");
            return None;
        }
    }
    Some(())
}

/// Tells a function's marks which copy they are in.
fn name_marks(function: &mut Function) {
    let is_tree = function.is_action && function.steps().any(|step| step.kind == Action::Tree(TreeStep::Tree));
    let (mut name, origin, embed_path) = (None::<Arc<str>>, function.origin, function.embed_path);
    for level in function.blocks.iter_mut().flat_map(Block::marks_mut).flat_map(|mark| &mut mark.levels) {
        let name = name.get_or_insert_with(|| function.name.as_str().into()).clone();
        level.routine = Routine { name, origin, embed_path, is_tree, ..level.routine.clone() };
    }
}

impl Expander<'_> {
    fn part(&self, here: Here) -> &Part {
        &self.parts[here.script as usize][here.part as usize]
    }

    fn outline(&self, script: usize) -> Outline {
        let part =
            |part: &Part| outline::Part { path: part.path.clone(), id: part.id.clone(), ..outline::Part::default() };
        let mut parts: Vec<outline::Part> = self.parts[script].iter().map(part).collect();
        parts[0].id = node_id(self.sources, self.checked.scripts[script].origin).unwrap_or_default().into();
        Outline {
            parts,
            reactions: Vec::new(),
            output_parts: self.mentioned[script].iter().map(|&(part, ..)| part).collect(),
        }
    }

    /// Adds a part and those inside it. `params` are an embed's, already in terms of the whole script.
    fn add_part(
        &mut self,
        script: usize,
        template: usize,
        [path, id]: [String; 2],
        params: &[(u32, Expr)],
        stored: &mut Vec<Stored>,
        next_function: &mut u32,
    ) {
        let (here, source) =
            (Here { script: script as u32, part: self.parts[script].len() as u32 }, &self.checked.scripts[template]);
        let qualified = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let sources = self.sources;
        let qualified_id = |name: &str, origin: Option<Origin>| {
            let own = origin.and_then(|origin| node_id(sources, origin)).unwrap_or(name);
            if id.is_empty() { own.to_owned() } else { format!("{id}.{own}") }
        };
        let members = (0..).zip(&source.members).map(|(index, member)| {
            params.iter().find(|(param, _)| *param == index).map(|(_, value)| value.clone()).unwrap_or_else(|| {
                let (name, id) = (
                    qualified(&member.name),
                    qualified_id(&member.name, Some(member.origin).filter(|_| !member.kind.is_state())),
                );
                let former_names = member.lineage.former_names.iter().map(|former| qualified(former)).collect();
                let lineage = Lineage { id: if id == name { String::new() } else { id }, former_names };
                stored.push(Stored { name, lineage, ..member.clone() });
                let slot = MemberRef { script: here.script, part: 0, index: stored.len() as u32 - 1 };
                Expr::leaf(
                    if member.kind.is_param() { Op::Param(slot) } else { Op::Var(slot) },
                    member.ty,
                    member.origin,
                )
            })
        });
        let (members, all_paths) = (members.collect(), &mut self.program.manifest.embed_paths);
        for (index, value) in params.iter().filter(|_| self.lists_arguments) {
            let (mut value, types) = (value.clone(), &self.checked.types);
            value.visit_mut(&mut |part| {
                if types.is_constant(part) {
                    *part = Expr::leaf(Op::Image(types.bytes_of(part).into()), part.ty, part.origin);
                }
            });
            self.program.embed_arguments.push((here.script, qualified(&source.members[*index as usize].name), value));
        }
        let embed_path = match path.is_empty() {
            true => 0,
            false => *self.embed_paths.entry(path.clone()).or_insert_with(|| {
                all_paths.push(path.clone());
                all_paths.len() as u32 - 1
            }),
        };
        self.parts[script].push(Part {
            template,
            path: path.clone(),
            id: id.clone(),
            embed_path,
            members,
            first_function: *next_function,
        });
        *next_function += source.functions.len() as u32;
        for element in &source.elements {
            if let Element::Embed { name, origin, script: inner, params } = element {
                let mut params = params.clone();
                params.iter_mut().for_each(|(_, value)| self.relocate(value, Some(here)));
                self.add_part(
                    script,
                    *inner as usize,
                    [qualified(name), qualified_id(name, Some(*origin))],
                    &params,
                    stored,
                    next_function,
                );
            }
        }
    }

    fn add_script(&mut self, script: u32) -> Vec<Listed> {
        let (template, mut handlers, mut initialisers) =
            (&self.checked.scripts[script as usize], Vec::new(), Vec::new());
        self.add_elements(Here { script, part: 0 }, &mut handlers, &mut initialisers);
        let initialise = match initialisers[..] {
            [] => None,
            [only] => Some(only),
            _ => {
                let call = |&function: &FunctionId| Action::Call(Callee::plain(function));
                let step = |action: Action| Step::plain(action, Vec::new(), template.origin);
                let blocks = vec![Block::new(initialisers.iter().map(call).map(step).collect(), Exit::Return(None))];
                let name = format!("{}: all initial values", template.name);
                Some(self.add(Function { blocks, ..Function::new(name, template.origin, Type::NOTHING) }))
            }
        };
        self.program.scripts.push(Script { initialise, test: template.test.clone(), ..Script::default() });
        handlers
    }

    /// Copies a part's handlers and initialisers in program order, and gives the part after its last.
    fn add_elements(&mut self, here: Here, handlers: &mut Vec<Listed>, initialisers: &mut Vec<FunctionId>) -> u32 {
        let (mut next_part, template) = (here.part + 1, &self.checked.scripts[self.part(here).template]);
        let state = template.members.iter().position(|member| member.kind.is_state());
        let state = state.map(|index| self.part(here).members[index].clone());
        for element in &template.elements {
            match element {
                &Element::Handler(mut reaction) => {
                    if let Trigger::Event(event) = &mut reaction.trigger {
                        *event = self.event(*event, Some(here));
                    }
                    reaction.function = self.copy(reaction.function, Some(here));
                    handlers.push(Listed::Handler(reaction, state.clone()));
                }
                Element::FirstState => handlers.extend(state.clone().map(Listed::FirstState)),
                Element::Initialise(function) => initialisers.push(self.copy(*function, Some(here))),
                Element::Embed { .. } => {
                    next_part = self.add_elements(Here { part: next_part, ..here }, handlers, initialisers)
                }
            }
        }
        next_part
    }

    fn add(&mut self, function: Function) -> FunctionId {
        self.program.functions.push(function);
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    fn copy(&mut self, id: FunctionId, here: Option<Here>) -> FunctionId {
        let mut function = self.checked.functions[id.0 as usize].clone();
        if let Some(here) = here {
            let (script, part) = (&self.checked.scripts[here.script as usize].name, self.part(here));
            function.name =
                format!("{script}{}{}: {}", if part.path.is_empty() { "" } else { "." }, part.path, function.name);
            function.embed_path = part.embed_path;
        }
        name_marks(&mut function);
        function.inputs_mut().for_each(|input| self.relocate(input, here));
        for step in function.blocks.iter_mut().flat_map(|block| &mut block.steps) {
            match &mut step.kind {
                Action::Call(callee) => *callee = self.callee(*callee, here),
                Action::Emit(event) => *event = self.event(*event, here),
                Action::Restore(member) => {
                    if let Some(Op::Var(slot)) = self.member(*member, here).map(|var| &var.kind) {
                        *member = *slot;
                    }
                }
                Action::Spawn { script, members } => {
                    for index in members {
                        if let Op::Param(slot) = self.parts[*script as usize][0].members[*index as usize].kind {
                            *index = slot.index;
                        }
                    }
                }
                _ => {}
            }
        }
        for block in &mut function.blocks {
            if let Exit::Timed(timed) = &mut block.exit
                && let Timing::Listen(event) = &mut timed.kind
            {
                *event = self.event(*event, here);
            }
        }
        self.add(function)
    }

    fn relocate(&self, expr: &mut Expr, here: Option<Here>) {
        match expr.kind {
            Op::Param(member) | Op::Var(member) => {
                let origin = expr.origin;
                *expr = self.member(member, here).cloned().unwrap_or_else(|| expr.take());
                return expr.visit_mut(&mut |node| node.origin = origin);
            }
            Op::Remote(script) => {
                self.relocate(&mut expr.args[0], here);
                return self.relocate(&mut expr.args[1], Some(Here { script, part: 0 }));
            }
            Op::Call(callee) => expr.kind = Op::Call(self.callee(callee, here)),
            _ => {}
        }
        expr.args.iter_mut().for_each(|arg| self.relocate(arg, here));
    }

    fn member(&self, member: MemberRef, here: Option<Here>) -> Option<&Expr> {
        here.map(|here| &self.part(Here { part: here.part + member.part, ..here }).members[member.index as usize])
    }

    fn callee(&self, callee: Callee, here: Option<Here>) -> Callee {
        let here = callee.remote.map(|script| Here { script, part: 0 }).or(here);
        let number = match (self.homes[callee.function.0 as usize], here) {
            (Home::InScript(position), Some(here)) => {
                self.part(Here { part: here.part + callee.part, ..here }).first_function + position
            }
            (Home::TopLevel(number) | Home::InScript(number), _) => number,
        };
        Callee { function: FunctionId(number), part: 0, ..callee }
    }

    /// An output is heard by one instance, so it needs a number of its own only for each part.
    fn event(&mut self, event: EventRef, here: Option<Here>) -> EventRef {
        let (events, part) = (&mut self.program.manifest.events, here.map_or(0, |here| here.part + event.part));
        let Some(here) = here.filter(|_| events[event.event as usize].kind == EventKind::Output) else {
            return EventRef { part: 0, ..event };
        };
        let home = (self.checked.output_homes[&event.event], part);
        let event = *self.outputs.entry((part, event.event)).or_insert_with(|| {
            events.extend((part != 0).then(|| events[event.event as usize].clone()));
            if part == 0 { event.event } else { events.len() as u32 - 1 }
        });
        self.program.output_homes.insert(event, home);
        self.mentioned[here.script as usize].insert((part, events[event as usize].name.clone(), event));
        EventRef { event, part: 0 }
    }
}
