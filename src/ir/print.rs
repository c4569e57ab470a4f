//! The IR as text, for `explain --ir` and for tests.

use super::{
    Action, Callee, Exit, Expr, Function, LocalId, LocalKind, MemberRef, Node, Op, Program, Scalar, Shape, Type,
};
use crate::graph::Binary;
use crate::interp::format::plain_scalar;
use cuewire_runtime::{Name, Value};
use std::fmt;

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for global in &self.manifest.globals {
            writeln!(out, "global {}: {}\n", global.name, self.types().name(global.ty))?;
        }
        self.functions
            .iter()
            .filter(|function| !function.is_action)
            .try_for_each(|function| Printer { program: self, function }.function(out))
    }
}

impl Program {
    /// A filter key as text. It reads no local, so any function serves to print it.
    pub fn key_text(&self, key: &Expr) -> String {
        Printer { program: self, function: &self.functions[0] }.expr(key)
    }
}

impl Printer<'_> {
    fn function(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (function, types) = (self.function, self.program.types());
        let declare = |index: usize| {
            let local = &function.locals[index];
            let prefix = if matches!(local.kind, LocalKind::Ref | LocalKind::Alias) { "ref " } else { "" };
            format!("{prefix}{}: {}", self.local(LocalId(index as u32)), types.name(local.ty))
        };
        let params: Vec<String> = (0..function.param_count).map(declare).collect();
        write!(
            out,
            "{}{}({})",
            if function.native.is_some() { "native " } else { "" },
            function.name,
            params.join(", ")
        )?;
        if function.result != Type::NOTHING {
            write!(out, " -> {}", types.name(function.result))?;
        }
        let recursive = if function.facts.is_recursive { ", recursive" } else { "" };
        writeln!(out, "  // frame of {} bytes{recursive}", function.facts.frame_bytes)?;
        (function.param_count..function.locals.len())
            .try_for_each(|index| writeln!(out, "  local {}", declare(index)))?;
        function.filter.iter().try_for_each(|filter| writeln!(out, "  where {}", self.expr(filter)))?;
        for (number, block) in function.blocks.iter().enumerate() {
            writeln!(out, "  b{number}:")?;
            for step in &block.steps {
                writeln!(
                    out,
                    "    {}{}",
                    step.result.map_or(String::new(), |local| self.local(local) + " = "),
                    self.step(step)
                )?;
            }
            writeln!(out, "    {}", self.exit(&block.exit))?;
        }
        writeln!(out)
    }

    fn exit(&self, exit: &Exit) -> String {
        match exit {
            Exit::Jump(target) => format!("jump b{}", target.0),
            Exit::Branch { condition, then, otherwise } => {
                format!("if {} b{} else b{}", self.expr(condition), then.0, otherwise.0)
            }
            Exit::Switch { value, cases, otherwise } => {
                let cases: String = cases.iter().map(|(bits, target)| format!("{bits} => b{}, ", target.0)).collect();
                format!("switch {} {{ {cases}_ => b{} }}", self.expr(value), otherwise.0)
            }
            Exit::Return(value) => {
                value.as_ref().map_or("return".into(), |value| format!("return {}", self.expr(value)))
            }
            Exit::Timed(timed) => plain_name(&timed.kind),
        }
    }

    fn step(&self, step: &Node<Action>) -> String {
        let manifest = &self.program.manifest;
        let name = match &step.kind {
            Action::Assign => return format!("{} = {}", self.expr(&step.args[0].args[0]), self.expr(&step.args[1])),
            Action::Spend(units) => return format!("spend {units}"),
            Action::Call(callee) => self.callee(*callee),
            Action::Attempt(callee) => format!("attempt {}", self.callee(*callee)),
            Action::Emit(event) => format!("emit {}", manifest.events[event.event as usize].name),
            Action::Spawn { script, .. } => format!("spawn {}", manifest.scripts[*script as usize].name),
            Action::Despawn(Some(script)) => format!("despawn {}", manifest.scripts[*script as usize].name),
            Action::Restore(member) => format!("restore {}", self.member(*member)),
            other => plain_name(other),
        };
        self.applied(&name, step)
    }

    fn expr(&self, expr: &Expr) -> String {
        let (manifest, types) = (&self.program.manifest, self.program.types());
        let arg = |position: usize| self.expr(&expr.args[position]);
        let infix = |operator: Binary| format!("({} {} {})", arg(0), operator.symbol(), arg(1));
        match &expr.kind {
            Op::Scalar(value) => self.scalar(*value, expr.ty),
            Op::Pooled(offset) => self.pooled(*offset, expr.ty),
            Op::Local(local) => self.local(*local),
            Op::Global(index) => manifest.globals[*index as usize].name.clone(),
            Op::Param(member) | Op::Var(member) | Op::Key(member) => self.member(*member),
            Op::SelfObject => "self".into(),
            Op::IsBound(native) => format!("is_bound `{}`", manifest.natives[*native as usize].name),
            Op::Field(offset) => match &types[expr.args[0].ty].shape {
                Shape::Vec3 => format!("{}.{}", arg(0), ["x", "y", "z"][*offset as usize / 4]),
                Shape::Array { item, .. } => format!("{}[{}]", arg(0), offset / types[*item].size),
                _ => {
                    let field = types.fields(expr.args[0].ty).iter().find(|field| field.offset == *offset);
                    format!("{}.{}", arg(0), field.map_or("?", |field| &field.name))
                }
            },
            Op::Index => format!("{}[{}]", arg(0), arg(1)),
            Op::Arithmetic(operator) => infix(Binary::Arithmetic(*operator)),
            Op::Compare(test) => infix(Binary::Compare(*test)),
            Op::And => infix(Binary::And),
            Op::Or => infix(Binary::Or),
            Op::Choice => format!("({} ? {} : {})", arg(0), arg(1), arg(2)),
            Op::Place => format!("ref {}", arg(0)),
            Op::Convert | Op::Build(_) => self.applied(&types.name(expr.ty), expr),
            Op::Zero => format!("zero {}", types.name(expr.ty)),
            Op::Repeat(count) => format!("[{}; {count}]", arg(0)),
            Op::Builtin(built_in) => self.applied(&plain_name(built_in), expr),
            Op::Call(callee) => self.applied(&self.callee(*callee), expr),
            Op::Remote(script) => format!("{}({}).({})", manifest.scripts[*script as usize].name, arg(0), arg(1)),
            other => self.applied(&plain_name(other), expr),
        }
    }

    /// Inputs that are not evaluated from left to right are listed as they are evaluated, with their positions.
    fn applied<Kind>(&self, name: &str, node: &Node<Kind>) -> String {
        let label = |position: usize| if node.order.is_empty() { String::new() } else { format!("{position}: ") };
        let args: Vec<String> =
            node.evaluation_order().map(|position| label(position) + &self.expr(&node.args[position])).collect();
        format!("{name}({})", args.join(", "))
    }

    fn callee(&self, callee: Callee) -> String {
        format!(
            "{}`{}`",
            if callee.remote.is_some() { "remote " } else { "" },
            self.program.function(callee.function).name
        )
    }

    fn local(&self, local: LocalId) -> String {
        format!("{}%{}", self.function.local(local).name, local.0)
    }

    fn member(&self, member: MemberRef) -> String {
        format!("self.{}", self.program.manifest.scripts[member.script as usize].members[member.index as usize].name)
    }

    fn scalar(&self, value: Scalar, ty: Type) -> String {
        let name = |bits: u64| self.program.manifest.names.iter().find(|text| Name::new(text).0 == bits);
        match value {
            Scalar::Name(bits) => name(bits).map_or(format!("#{bits:016x}"), |text| format!("name {text:?}")),
            _ => plain_scalar(self.program.types(), ty, value, None).unwrap_or("none".into()),
        }
    }

    fn pooled(&self, offset: u32, ty: Type) -> String {
        let constants = &self.program.manifest.constants;
        let bytes = &constants.bytes[offset as usize..];
        match self.program.types()[ty].shape {
            Shape::Text { .. } => format!("{:?}", String::from_utf8_lossy(&bytes[4..][..i32::read(bytes) as usize])),
            Shape::Object => {
                let reference = constants.references.iter().find(|reference| reference.offsets.contains(&offset));
                format!("@{:?}", reference.map_or("", |reference| &reference.to.path))
            }
            _ => format!("constant {} at {offset}", self.program.types().name(ty)),
        }
    }
}

/// `RemoveAt(…)` as `remove_at`.
fn plain_name(kind: &impl fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{kind:?}").chars().take_while(char::is_ascii_alphanumeric) {
        name += if letter.is_ascii_uppercase() && !name.is_empty() { "_" } else { "" };
        name.push(letter.to_ascii_lowercase());
    }
    name
}
