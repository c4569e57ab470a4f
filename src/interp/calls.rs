//! Calling functions and natives.

use super::world::Address;
use super::{Activation, Cancelled, Outcome, Value, with_room_to_recurse};
use crate::ir::{Callee, Function, LocalKind, Type};
use crate::source::Origin;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::{MAX_RECURSION, STACK_BYTES};
use cuewire_runtime::internal::types::TEXT_START;

impl Activation<'_> {
    /// Calls a function, and writes what it gives at `result`.
    pub(super) fn call(&mut self, callee: Callee, inputs: &[Value], result: Address, origin: Origin) -> Outcome<()> {
        let function = self.program.function(callee.function);
        let (instance, args) = match callee.remote {
            Some(script) => (self.instance_on(script, inputs[0], origin), &inputs[1..]),
            None => (Some(self.instance), inputs),
        };
        let has_run = match (instance, function.native) {
            (None, _) => false,
            (_, Some(native)) if !self.has_its_objects(function, native, args, origin) => false,
            (_, Some(native)) if self.world.is_bound(native) => self.call_host(function, native, args, result, origin),
            (Some(instance), _) => return self.call_body(function, instance, args, result, origin),
        };
        if !has_run && function.result != Type::NOTHING {
            self.store(result, function.result, self.zero(function.result));
        }
        Ok(())
    }

    pub(super) fn pass_arguments(&mut self, args: &[Value]) {
        for (local, &arg) in self.locals.iter_mut().zip(args) {
            match arg {
                Value::Scalar(scalar) => local.write(self.program.types(), scalar),
                Value::At(address) => *local = address,
            }
        }
    }

    fn call_body(
        &mut self,
        function: &Function,
        instance: Address,
        args: &[Value],
        result: Address,
        origin: Origin,
    ) -> Outcome<()> {
        let (frame, mut recursion) = (self.frame + self.function.facts.frame_bytes, self.recursion);
        if function.facts.is_recursive {
            self.spend(1, origin)?;
            recursion += 1;
            if recursion > MAX_RECURSION || frame + function.facts.stack_bytes > STACK_BYTES {
                self.fault(
                    origin,
                    if recursion > MAX_RECURSION { Reason::StackDepth } else { Reason::StackRoom },
                    0,
                    0,
                );
                return Err(Cancelled);
            }
        }
        let mut call = Activation::new(self.program, self.world, function, instance, (frame, recursion), self.budget);
        call.pass_arguments(args);
        with_room_to_recurse(|| call.run(Some(result)))
    }

    fn has_its_objects(&self, function: &Function, native: u32, args: &[Value], origin: Origin) -> bool {
        let mut pairs = function.params().iter().zip(args);
        let missing = pairs.position(|(param, arg)| {
            param.kind == LocalKind::Param { needs_object: true } && !self.world.exists(arg.whole() as u64)
        });
        missing.inspect(|&position| self.fault(origin, Reason::NoArgument, native.into(), position as i64)).is_none()
    }

    /// Says whether the native gave a result that can be used.
    fn call_host(&mut self, function: &Function, native: u32, args: &[Value], result: Address, origin: Origin) -> bool {
        let types = self.program.types();
        let mut words = Vec::new();
        for (param, &arg) in function.params().iter().zip(args) {
            words.push(match arg {
                Value::At(text) if param.kind != LocalKind::Ref && types.text_capacity(param.ty).is_some() => {
                    text.plus(TEXT_START).bits()
                }
                Value::At(address) => address.bits(),
                Value::Scalar(_) if param.ty == Type::VEC3 => {
                    let vector = self.room_for(Type::VEC3);
                    self.store(vector, Type::VEC3, arg);
                    vector.bits()
                }
                Value::Scalar(scalar) => u128::from_le_bytes(scalar.bytes()) as u64,
            });
        }
        words.push(result.bits());
        self.world.note_caller(self.instance, self.site(origin));
        self.world.call_native(native, &words);
        for (position, _) in function.params().iter().enumerate().filter(|(_, param)| param.kind == LocalKind::Ref) {
            self.world.accept(native, position as u32, args[position].address());
        }
        if types.is_aggregate(function.result) {
            self.world.accept(native, args.len() as u32, result);
        }
        let is_no_variant =
            types.variants(function.result).is_some_and(|variants| result.len() as usize >= variants.len());
        let failure = if self.world.context().failed.get() != 0 {
            Some(Reason::NativeFailed)
        } else {
            is_no_variant.then_some(Reason::NativeGaveBadEnum)
        };
        failure.inspect(|&reason| self.fault(origin, reason, native.into(), 0)).is_none()
    }
}
