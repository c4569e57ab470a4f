//! Running flow nodes.

use super::world::Address;
use super::{Activation, Outcome, Value};
use crate::ir::{Action, Exit, Expr, Op, Rate, Scalar, Step};
use crate::source::Origin;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::ANY_SCRIPT;

impl Activation<'_> {
    /// Runs the body, and writes what it returns at `result`.
    pub(super) fn run(&mut self, result: Option<Address>) -> Outcome<()> {
        let mut block = &self.function.blocks[0];
        loop {
            for step in &block.steps {
                self.scratch.clear();
                self.step(step)?;
            }
            self.scratch.clear();
            let next = match &block.exit {
                Exit::Jump(target) => target,
                Exit::Branch { condition, then, otherwise } => {
                    if self.test(condition)? {
                        then
                    } else {
                        otherwise
                    }
                }
                Exit::Switch { value, cases, otherwise } => {
                    let value = self.evaluate(value)?.whole();
                    cases.iter().find(|(case, _)| *case == value).map_or(otherwise, |(_, target)| target)
                }
                Exit::Return(value) => {
                    if let Some((value, result)) = value.as_ref().zip(result) {
                        let returned = self.evaluate(value)?;
                        self.store(result, value.ty, returned);
                    }
                    return Ok(());
                }
                Exit::Timed(_) => unreachable!("linking compiles waits away"),
            };
            block = &self.function.blocks[next.0 as usize];
        }
    }

    fn step(&mut self, step: &Step) -> Outcome<()> {
        let (world, me, origin) = (self.world, self.instance, step.origin);
        if let (Action::Bind, Some(alias)) = (&step.kind, step.result) {
            return self.bind(step, alias.0 as usize);
        }
        let inputs = self.inputs(step)?;
        let result = step.result.map_or(world.stack(), |local| self.locals[local.0 as usize]);
        let types = self.program.types();
        let give = |value: Scalar| result.write(types, value);
        match (&step.kind, &inputs[..]) {
            (Action::Assign, &[place, value]) => self.store(place.address(), step.args[0].ty, value),
            (Action::Call(callee), _) => self.call(*callee, &inputs, result, origin)?,
            (Action::Push | Action::Pop | Action::RemoveAt | Action::Clear, _) => {
                self.change_list(step, &inputs, result)
            }
            (Action::Fill, &[array, item]) => {
                self.fill(array.address(), step.args[0].ty, self.layout(step.args[0].ty, array.address()).1, item)
            }
            (Action::Print(decimals), _) => {
                let line = self.join(&step.args, &inputs, decimals);
                world.append_text(self.new_text(&line));
                world.end_line();
            }
            (Action::Assert, &[ok, ref message @ ..]) if ok.whole() == 0 => {
                self.fault(
                    origin,
                    Reason::Assert,
                    message.first().map_or(0, |message| message.address().bits() as i64),
                    0,
                );
            }
            (Action::Random, _) => give(Scalar::Float(world.random())),
            (Action::RandomInt, &[low, high]) => {
                give(Scalar::Int(world.random_int(low.whole() as i32, high.whole() as i32)))
            }
            (Action::Emit(event), &[fields]) => world.emit(me, self.site(origin), event.event, fields.address()),
            (Action::Emit(event), &[fields, to]) if self.is_target(to, origin) => {
                world.emit_to(me, self.site(origin), event.event, fields.address(), to.whole() as u64);
            }
            (Action::Spawn { script, members }, _) => self.spawn(*script, members, &inputs, origin),
            (Action::Despawn(script), &[on]) if self.is_target(on, origin) => {
                world.despawn(me, self.site(origin), script.unwrap_or(ANY_SCRIPT), on.whole() as u64);
            }
            (Action::DespawnSelf, _) => world.despawn_self(me, self.site(origin)),
            (Action::Restore(member), _) => give(Scalar::Bool(world.restore(me, member.index) != 0)),
            (Action::Attempt(callee), _) => give(Scalar::Bool(self.call(*callee, &inputs, result, origin).is_ok())),
            (Action::SetBudget, &[units]) => {
                world.add_spent(units.whole().wrapping_sub(std::mem::replace(self.budget, units.whole())))
            }
            (Action::Wake, &[Value::Scalar(Scalar::Double(time))]) => world.wake_at_time(me, time),
            (Action::Wake, []) => world.wake_at_frame(me, world.context().frame.get().wrapping_add(1)),
            (Action::Wake, &[frame]) => world.wake_at_frame(me, frame.whole() as i32),
            (Action::Hook(_), _) => {}
            (Action::Trace(node, status), _) => world.trace_tree(me, *node, *status),
            (Action::Rekey, _) => world.rekey(me),
            (Action::OpenRecord, &[record]) => give(Scalar::Long(world.open_action(me, record.address()) as i64)),
            (Action::Watch, &[record, object]) => world.watch_object(record.address(), object.whole() as u64),
            (Action::PollRecord(native), &[record]) => {
                give(Scalar::Int(world.poll_action(me, self.site(origin), *native, record.address()) as i32))
            }
            (Action::CancelRecord(native), &[record]) => {
                world.cancel_action(me, self.site(origin), *native, record.address())
            }
            (Action::Overflow(held), _) => self.fault(origin, Reason::TooManyHeld, (*held).into(), 0),
            (Action::Spend(units), _) => self.spend(*units, origin)?,
            _ => {}
        }
        Ok(())
    }

    fn is_target(&self, object: Value, origin: Origin) -> bool {
        let exists = self.world.exists(object.whole() as u64);
        if !exists {
            self.fault(origin, Reason::NoTarget, 0, 0);
        }
        exists
    }

    /// Evaluates every index of a chain, then follows it. At the first that is out of range, gives a scratch zero.
    fn bind(&mut self, step: &Step, alias: usize) -> Outcome<()> {
        let (mut links, mut root): (Vec<&Expr>, &Expr) = (Vec::new(), &step.args[0]);
        while matches!(root.kind, Op::Field(_) | Op::Index) {
            links.insert(0, root);
            root = &root.args[0];
        }
        let start = self.locate(root)?;
        let indexes: Vec<i64> = links
            .iter()
            .map(|link| link.args.get(1).map_or(Ok(0), |index| self.evaluate(index).map(Value::whole)))
            .collect::<Outcome<_>>()?;
        let found = links.iter().zip(indexes).try_fold(start, |at, (link, index)| match link.kind {
            Op::Field(offset) => Some(at.plus(offset)),
            _ => self.item(link.args[0].ty, at, index, link.origin),
        });
        self.locals[alias] = found.unwrap_or(self.world.stack().plus(self.frame + self.function.locals[alias].offset));
        if found.is_none() {
            self.spend(Rate::COPY.cost(self.program.types()[step.ty].size), step.origin)?;
            self.store(self.locals[alias], step.ty, self.zero(step.ty));
        }
        Ok(())
    }

    fn change_list(&self, step: &Step, inputs: &[Value], result: Address) {
        let (list, ty) = (inputs[0].address(), step.args[0].ty);
        let (layout, len) = self.layout(ty, list);
        let at = |index: u32| list.plus(layout.start + index * layout.stride);
        match step.kind {
            Action::Push if len == layout.capacity => self.fault(step.origin, Reason::ListFull, len.into(), 0),
            Action::Push => {
                self.store(at(len), layout.item, inputs[1]);
                list.set_len(len + 1);
            }
            Action::Pop if len == 0 => {
                self.fault(step.origin, Reason::PopEmpty, 0, 0);
                self.store(result, layout.item, self.zero(layout.item));
            }
            Action::Pop => {
                self.store(result, layout.item, self.load(at(len - 1), layout.item));
                list.set_len(len - 1);
            }
            Action::RemoveAt => {
                if self.item(ty, list, inputs[1].whole(), step.origin).is_some() {
                    let later = inputs[1].whole() as u32 + 1..len;
                    later.for_each(|index| self.store(at(index - 1), layout.item, self.load(at(index), layout.item)));
                    list.set_len(len - 1);
                }
            }
            _ => list.set_len(0),
        }
    }

    fn spawn(&self, script: u32, members: &[u32], inputs: &[Value], origin: Origin) {
        let on = inputs.get(members.len()).copied();
        if on.is_some_and(|on| !self.is_target(on, origin)) {
            return;
        }
        let instance = self.world.spawn(self.instance, self.site(origin), script, on.map_or(0, |on| on.whole() as u64));
        for (&index, &value) in members.iter().zip(inputs).filter(|_| instance.bits() != 0) {
            let param = &self.program.manifest.scripts[script as usize].members[index as usize];
            self.store(instance.plus(param.offset), param.ty, value);
        }
    }
}
