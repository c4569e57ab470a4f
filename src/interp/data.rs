//! Evaluating data nodes.

use super::world::Address;
use super::{Activation, Outcome, Value, arithmetic, with_room_to_recurse};
use crate::ir::{Compare, Expr, Node, Op, Scalar, Shape, Type};
use crate::source::Origin;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::INSTANCE_SELF;
use cuewire_runtime::internal::types::{Items, TEXT_START};
use smallvec::{SmallVec, smallvec};

impl Activation<'_> {
    pub(super) fn test(&mut self, condition: &Expr) -> Outcome<bool> {
        Ok(self.evaluate(condition)?.whole() != 0)
    }

    /// The values of a node's inputs by position, evaluated in their order.
    pub(super) fn inputs<Kind>(&mut self, node: &Node<Kind>) -> Outcome<SmallVec<[Value; 3]>> {
        let mut values = smallvec![Value::Scalar(Scalar::Bool(false)); node.args.len()];
        for position in node.evaluation_order() {
            values[position] = self.evaluate(&node.args[position])?;
        }
        Ok(values)
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        let scalar = |value: Scalar| Ok(Value::Scalar(value));
        match expr.kind {
            Op::Scalar(value) => scalar(value),
            Op::Zero => Ok(self.zero(expr.ty)),
            Op::SelfObject => Ok(self.load(self.instance.plus(INSTANCE_SELF), Type::OBJECT)),
            Op::Time => scalar(Scalar::Double(self.world.context().time.get())),
            Op::Frame => scalar(Scalar::Int(self.world.context().frame.get())),
            Op::IsBound(native) => scalar(Scalar::Bool(self.world.is_bound(native))),
            Op::TakesShortcuts => scalar(Scalar::Bool(false)),
            Op::Delivery => scalar(Scalar::Long(self.world.delivery())),
            Op::FullBudget => scalar(Scalar::Long(self.world.budget())),
            Op::BudgetLeft => scalar(Scalar::Long(*self.budget)),
            Op::Pooled(_) | Op::Local(_) | Op::Global(_) | Op::Param(_) | Op::Var(_) | Op::Key(_) => {
                let address = self.locate(expr)?;
                Ok(self.load(address, expr.ty))
            }
            _ => with_room_to_recurse(|| self.evaluate_with_inputs(expr)),
        }
    }

    /// Where a variable, a constant or an aggregate is, or a field of one.
    pub(super) fn locate(&mut self, expr: &Expr) -> Outcome<Address> {
        Ok(match expr.kind {
            Op::Pooled(offset) => self.world.constant(offset),
            Op::Local(local) => self.locals[local.0 as usize],
            Op::Global(index) => self.world.global(index),
            Op::Param(member) | Op::Var(member) | Op::Key(member) => self.instance.plus(self.program.offset_of(member)),
            Op::Field(offset) => self.locate(&expr.args[0])?.plus(offset),
            _ => self.evaluate(expr)?.address(),
        })
    }

    /// Where an item is, or `None` after a fault.
    pub(super) fn item(&self, ty: Type, sequence: Address, index: i64, origin: Origin) -> Option<Address> {
        let (layout, len) = self.layout(ty, sequence);
        if index < 0 || index >= len.into() {
            self.fault(origin, Reason::Index, index, len.into());
            return None;
        }
        Some(sequence.plus(layout.start + index as u32 * layout.stride))
    }

    /// The layout and the length of an array or list.
    pub(super) fn layout(&self, ty: Type, sequence: Address) -> (Items, u32) {
        let Some(layout) = self.program.types().items(ty) else { unreachable!("the IR is typed") };
        (layout, if layout.is_list { sequence.len() } else { layout.capacity })
    }

    pub(super) fn items(&self, ty: Type, sequence: Address) -> impl Iterator<Item = (Type, Value)> {
        let (layout, len) = self.layout(ty, sequence);
        (0..len).map(move |index| {
            (layout.item, self.load(sequence.plus(layout.start + index * layout.stride), layout.item))
        })
    }

    pub(super) fn load(&self, address: Address, ty: Type) -> Value {
        let types = self.program.types();
        if types.is_aggregate(ty) || ty == Type::NOTHING {
            Value::At(address)
        } else {
            Value::Scalar(address.read(types, ty))
        }
    }

    pub(super) fn store(&self, address: Address, ty: Type, value: Value) {
        match value {
            Value::Scalar(scalar) => address.write(self.program.types(), scalar),
            Value::At(source) if self.program.types().text_capacity(ty).is_some() => {
                address.copy_from(source, TEXT_START + source.len() + 1)
            }
            // The unused room of a list stays as it is, since a `ref` may still name an item there.
            Value::At(source) if self.program.types()[ty].holds_lists => {
                let copy =
                    |offset: u32, ty: Type| self.store(address.plus(offset), ty, self.load(source.plus(offset), ty));
                match &self.program.types()[ty].shape {
                    Shape::Struct { fields, .. } => fields.iter().for_each(|field| copy(field.offset, field.ty)),
                    _ => {
                        let (layout, len) = self.layout(ty, source);
                        (0..len).for_each(|index| copy(layout.start + index * layout.stride, layout.item));
                        address.copy_from(source, layout.start);
                    }
                }
            }
            Value::At(source) => address.copy_from(source, self.program.types()[ty].size),
        }
    }

    pub(super) fn zero(&self, ty: Type) -> Value {
        self.load(self.world.constant(self.program.zeros[&ty]), ty)
    }

    pub(super) fn room_for(&mut self, ty: Type) -> Address {
        Address::of(self.scratch.push_mut(vec![0; self.program.types()[ty].size as usize].into()))
    }

    /// A string of just the size that the text needs.
    pub(super) fn new_text(&mut self, text: &str) -> Address {
        Address::of(self.scratch.push_mut([&(text.len() as u32).to_le_bytes(), text.as_bytes(), &[0]].concat().into()))
    }

    pub(super) fn fill(&self, sequence: Address, ty: Type, count: u32, item: Value) {
        let Some(layout) = self.program.types().items(ty) else { return };
        (0..count).for_each(|index| self.store(sequence.plus(layout.start + index * layout.stride), layout.item, item));
        if layout.is_list {
            sequence.set_len(count);
        }
    }

    /// The first instance of a script on an object, or `None` after a fault.
    pub(super) fn instance_on(&self, script: u32, object: Value, origin: Origin) -> Option<Address> {
        let found =
            Some(self.world.find_instance(script, object.whole() as u64)).filter(|instance| instance.bits() != 0);
        if found.is_none() {
            self.fault(origin, Reason::NoInstance, script.into(), 0);
        }
        found
    }

    fn evaluate_with_inputs(&mut self, expr: &Expr) -> Outcome<Value> {
        let bool = |value: bool| Ok(Value::Scalar(Scalar::Bool(value)));
        match expr.kind {
            Op::And => bool(self.test(&expr.args[0])? && self.test(&expr.args[1])?),
            Op::Or => bool(self.test(&expr.args[0])? || self.test(&expr.args[1])?),
            Op::Choice => {
                let chosen = if self.test(&expr.args[0])? { 1 } else { 2 };
                self.evaluate(&expr.args[chosen])
            }
            Op::Place => self.locate(&expr.args[0]).map(Value::At),
            Op::Remote(script) => {
                let object = self.evaluate(&expr.args[0])?;
                let Some(other) = self.instance_on(script, object, expr.origin) else { return Ok(self.zero(expr.ty)) };
                let own = std::mem::replace(&mut self.instance, other);
                let value = self.evaluate(&expr.args[1]);
                self.instance = own;
                value
            }
            _ => {
                let inputs = self.inputs(expr)?;
                self.apply(expr, &inputs)
            }
        }
    }

    fn apply(&mut self, expr: &Expr, inputs: &[Value]) -> Outcome<Value> {
        let (types, ty, origin) = (self.program.types(), expr.ty, expr.origin);
        let first_ty = expr.args.first().map_or(Type::NOTHING, |first| first.ty);
        Ok(Value::Scalar(match (&expr.kind, inputs) {
            (Op::Field(offset), &[Value::Scalar(Scalar::Vec3(axes))]) => Scalar::Float(axes[*offset as usize / 4]),
            (Op::Field(offset), &[whole]) => return Ok(self.load(whole.address().plus(*offset), ty)),
            (Op::Index, &[sequence, index]) => {
                let item = self.item(first_ty, sequence.address(), index.whole(), origin);
                return Ok(item.map_or_else(|| self.zero(ty), |item| self.load(item, ty)));
            }
            (Op::Length, &[Value::At(text)]) if types.text_capacity(first_ty).is_some() => {
                Scalar::Int(text.len() as i32)
            }
            (Op::Length, &[sequence]) => Scalar::Int(self.layout(first_ty, sequence.address()).1 as i32),
            (Op::Contains, &[sequence, sought]) => {
                Scalar::Bool(self.items(first_ty, sequence.address()).any(|(ty, item)| self.equal(ty, item, sought)))
            }
            (Op::Compare(test), &[a @ Value::At(_), b]) => {
                Scalar::Bool(self.equal(first_ty, a, b) == (*test == Compare::Equal))
            }
            (Op::Convert, &[Value::At(text)]) if ty == Type::NAME => Scalar::Name(
                text.text()
                    .bytes()
                    .fold(0xcbf29ce484222325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3)),
            ),
            (Op::Convert, &[Value::At(text)]) if expr.narrows_text(types) => return Ok(self.fit(&text.text(), expr)),
            (Op::Convert, &[text @ Value::At(_)]) => return Ok(text),
            (Op::Text(decimals), _) => return Ok(self.fit(&self.join(&expr.args, inputs, decimals), expr)),
            (Op::Exists, &[object]) => Scalar::Bool(self.world.exists(object.whole() as u64)),
            (Op::Child, &[parent, path]) => Scalar::Object(self.world.child(
                self.instance,
                self.site(origin),
                parent.whole() as u64,
                path.address(),
            )),
            (Op::Build(offsets), _) => {
                let whole = self.room_for(ty);
                offsets
                    .iter()
                    .zip(&expr.args)
                    .zip(inputs)
                    .for_each(|((&offset, part), &value)| self.store(whole.plus(offset), part.ty, value));
                return Ok(self.load(whole, ty));
            }
            (Op::Repeat(count), &[item]) => {
                let sequence = self.room_for(ty);
                self.fill(sequence, ty, *count, item);
                return Ok(Value::At(sequence));
            }
            (Op::Call(callee), _) => {
                let result = self.room_for(ty);
                self.call(*callee, inputs, result, origin)?;
                return Ok(self.load(result, ty));
            }
            (Op::Metered(rate), &[value]) => {
                self.spend(rate.cost(self.bytes_in_use(ty, value.address())), origin)?;
                return Ok(value);
            }
            (op, _) => {
                let scalars: SmallVec<[Scalar; 3]> = inputs.iter().map(|input| input.scalar()).collect();
                arithmetic::apply(op, &scalars, ty).unwrap_or_else(|| {
                    self.fault(origin, Reason::DivZero, 0, 0);
                    Scalar::integer(ty, 0)
                })
            }
        }))
    }

    fn bytes_in_use(&self, ty: Type, value: Address) -> u32 {
        let types = self.program.types();
        match types[ty].shape {
            Shape::Text { .. } => value.len(),
            Shape::List { item, .. } => value.len() * types[item].size,
            _ => types[ty].size,
        }
    }

    /// A text as a string of the node's type, cut at a whole character if it is too long.
    fn fit(&mut self, text: &str, node: &Expr) -> Value {
        let capacity = self.program.types().text_capacity(node.ty).unwrap_or(0);
        if text.len() > capacity as usize {
            self.fault(node.origin, Reason::TextCut, capacity.into(), 0);
        }
        Value::At(self.new_text(&text[..text.floor_char_boundary(capacity as usize)]))
    }

    fn equal(&self, ty: Type, a: Value, b: Value) -> bool {
        let (Value::At(a), Value::At(b)) = (a, b) else {
            return arithmetic::compare(Compare::Equal, a.scalar(), b.scalar());
        };
        match &self.program.types()[ty].shape {
            Shape::Text { .. } => a.text() == b.text(),
            Shape::Struct { fields, .. } => fields.iter().all(|field| {
                self.equal(
                    field.ty,
                    self.load(a.plus(field.offset), field.ty),
                    self.load(b.plus(field.offset), field.ty),
                )
            }),
            _ => {
                self.layout(ty, a).1 == self.layout(ty, b).1
                    && self.items(ty, a).zip(self.items(ty, b)).all(|((ty, a), (_, b))| self.equal(ty, a, b))
            }
        }
    }
}
