//! Calls, and the functions, queries, actions and natives that they need.

use super::{Body, Function, Generator, Routine, Standing, Variable};
use crate::ir::Type;

const MAX_CALLERS: u32 = 4;
const KEYWORDS: [&str; 3] = ["query", "fn", "action"];

impl Generator {
    pub(super) fn call(&mut self, result: Type) -> Option<String> {
        let is_query = self.body.is_query || result != Type::NOTHING && self.dice.percent(50);
        self.call_of(if is_query { Routine::Query } else { Routine::Function }, result)
    }

    /// A query and a function may stand in for each other.
    pub(super) fn call_of(&mut self, routine: Routine, result: Type) -> Option<String> {
        let suits = |function: &&Function| {
            function.result == result && (function.routine == Routine::Action) == (routine == Routine::Action)
        };
        let known = self.functions.iter().filter(suits).filter(|function| self.may_call(function));
        let known = self.dice.pick(known.cloned().collect::<Vec<_>>());
        let function = match known {
            Some(known) if self.dice.percent(65) => known,
            _ if self.may_declare() => {
                let draft = self.draft(routine, result);
                self.declare(draft, "")
            }
            _ => known?,
        };
        let is_query = function.routine == Routine::Query;
        let owner = match function.script {
            None => String::new(),
            Some(script) if Some(script) == self.body.script && (!is_query || self.dice.percent(85)) => String::new(),
            Some(script) => self.embed_of(script).unwrap_or_else(|| self.instance_of(script)) + ".",
        };
        Some(format!("{owner}{}({})", function.name, self.deeper(|this| this.arguments(&function))?))
    }

    /// By position, or the later ones by name in any order.
    pub(super) fn argument_list(&mut self, mut arguments: Vec<(String, String)>) -> String {
        let by_position =
            if self.dice.percent(70) { arguments.len() } else { self.dice.within(..=arguments.len() as u32) as usize };
        self.dice.shuffle(&mut arguments[by_position..]);
        let written = arguments
            .into_iter()
            .enumerate()
            .map(|(position, (name, value))| if position < by_position { value } else { format!("{name}: {value}") });
        written.collect::<Vec<_>>().join(", ")
    }

    fn may_call(&self, function: &Function) -> bool {
        let is_query = function.routine == Routine::Query;
        let is_in_reach =
            |script: usize| is_query || Some(script) == self.body.script || self.embed_of(script).is_some();
        let ends = function.is_finished || function.recurses && self.body.countdown.is_some();
        ends && (is_query || !self.body.is_query) && function.script.is_none_or(is_in_reach)
    }

    pub(super) fn embed_of(&self, script: usize) -> Option<String> {
        self.scripts[self.body.script?].embeds.iter().find(|(_, inner)| *inner == script).map(|(name, _)| name.clone())
    }

    /// One variable often goes to several parameters, as a `ref` and as a value.
    pub(super) fn arguments(&mut self, function: &Function) -> Option<String> {
        let (mut arguments, mut places) = (Vec::new(), Vec::<(Type, String)>::new());
        for param in function.params.iter().filter(|param| param.is_mutable) {
            let again =
                places.iter().find(|(ty, _)| self.holds(*ty, param.ty)).cloned().filter(|_| self.dice.percent(50));
            let place = again.map(|(ty, place)| self.part_of(place, ty, param.ty)).or_else(|| self.place(param.ty))?;
            let is_refused = function.routine == Routine::Action && place.contains('[');
            places.push((param.ty, if is_refused { self.new_global(param.ty) } else { place }));
        }
        let mut refs = places.iter();
        for (position, param) in function.params.iter().enumerate() {
            let value = match places.iter().find(|(ty, _)| *ty == param.ty) {
                _ if function.recurses && position == 0 => self.depth_argument(function),
                _ if param.is_mutable => format!("ref {}", refs.next()?.1),
                Some((_, place)) if self.dice.percent(50) => place.clone(),
                _ => self.expected(param.ty),
            };
            arguments.push((param.name.clone(), value));
        }
        Some(self.argument_list(arguments))
    }

    fn depth_argument(&mut self, function: &Function) -> String {
        match &self.body.countdown {
            Some(countdown) if !function.is_finished => format!("({countdown} - 1)"),
            _ => self.dice.one_of([0, 1, 2, 2, 3, 4, 255, 256]).to_string(),
        }
    }

    pub(super) fn may_declare(&self) -> bool {
        self.body.callers < MAX_CALLERS && self.fuel > 0
    }

    pub(super) fn draft(&mut self, routine: Routine, result: Type) -> Function {
        let most = self.dice.one_of([1, 2, 3, 3, 11]);
        let params = self.several(0, most, |this| Variable {
            name: this.new_name("a"),
            ty: this.any_type(),
            is_mutable: routine != Routine::Query && this.dice.percent(30),
        });
        let (name, script) = (self.new_name("do"), self.body.script.filter(|_| self.dice.percent(50)));
        Function { name, params, result, routine, script, recurses: false, is_finished: false }
    }

    /// `marks` is what an action implements.
    pub(super) fn declare(&mut self, mut function: Function, marks: &str) -> Function {
        let is_action = function.routine == Routine::Action;
        if is_action && function.result == Type::BOOL && self.dice.percent(40) {
            return self.declare_tree(function, marks);
        }
        let is_native = self.dice.percent(if is_action { 50 } else { 30 });
        let has_body = !is_native || self.dice.percent(25);
        let countdown = (has_body && !is_action && self.dice.percent(22)).then(|| self.new_name("depth"));
        function.params.splice(..0, countdown.clone().map(|name| Variable { name, ty: Type::INT, is_mutable: false }));
        function.recurses = countdown.is_some();
        let index = self.functions.len();
        self.functions.push(function.clone());
        let body = Body {
            script: function.script,
            locals: function.params.clone(),
            result: Some(function.result).filter(|&ty| ty != Type::NOTHING),
            is_query: function.routine == Routine::Query,
            standing: Standing { can_wait: is_action, can_defer: is_action, ..Standing::default() },
            countdown,
            ..Body::default()
        };
        self.declaration(body, |this| {
            let (native, kind) = (if is_native { "native " } else { "" }, KEYWORDS[function.routine as usize]);
            let head = format!("{native}{kind} {}{marks}", this.signature(&function, is_native));
            if has_body { this.block(&head, |this| this.function_body(&function)) } else { this.line(head) }
        });
        self.functions[index].is_finished = true;
        self.functions[index].clone()
    }

    pub(super) fn signature(&mut self, function: &Function, is_native: bool) -> String {
        let declare = |param: &Variable| {
            let allows_none = is_native && param.ty == Type::OBJECT && !param.is_mutable && self.dice.percent(40);
            let (prefix, suffix) = (if param.is_mutable { "ref " } else { "" }, if allows_none { "?" } else { "" });
            let suffix = if param.ty == Type::NAME && self.dice.percent(40) { "<animation>" } else { suffix };
            format!("{prefix}{}: {}{suffix}", param.name, self.types.name(param.ty))
        };
        let params = function.params.iter().map(declare).collect::<Vec<_>>().join(", ");
        let result = (function.result != Type::NOTHING).then(|| format!(" -> {}", self.types.name(function.result)));
        format!("{}({params}){}", function.name, result.unwrap_or_default())
    }

    fn function_body(&mut self, function: &Function) {
        if let Some(countdown) = self.body.countdown.clone() {
            // Frames of this size fill the stack before the calls reach their limit.
            if self.dice.percent(15) {
                let name = self.new_name("_room");
                self.line(format!("var {name}: list<long, {}>", self.body.callers * 700));
            }
            self.block(&format!("if {countdown} <= 0"), Generator::leave);
            let call =
                self.deeper(|this| this.arguments(function)).map(|arguments| format!("{}({arguments})", function.name));
            match self.body.result {
                Some(ty) => self.local("let", ty, call),
                None => self.line(call.unwrap_or_default()),
            }
        }
        if function.routine == Routine::Action {
            self.timed_statement();
        }
        self.whole_body(3);
        if self.body.result.is_some() {
            self.leave();
        }
    }
}
