//! Arrays and lists: bounds checks, and the methods.

use super::lowering::{Home, Lowering, service};
use super::memory::ANY_ADDRESS;
use crate::ir::{Action, Compare, Expr, Function, LocalId, Op, Rate, Step, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::types::Items;

const SHORT_LIST_BYTES: u32 = 512;

impl Lowering<'_> {
    pub fn items(&self, ty: Type) -> Items {
        self.types().items(ty).unwrap_or_else(|| unreachable!("the IR is typed"))
    }

    pub fn length(&mut self, sequence: Value, ty: Type) -> Value {
        match self.types().items(ty) {
            Some(items) if !items.is_list => self.int(items.capacity),
            _ => self.stored_length(sequence),
        }
    }

    /// Gives `read` the address of the item that an `Index` node names, or after a fault that of a zero.
    pub fn read_item(&mut self, node: &Expr, read: impl Fn(&mut Self, Value) -> Value) -> Value {
        let (sequence, index, ty) = (self.value(&node.args[0]), self.value(&node.args[1]), node.args[0].ty);
        let len = self.length_checked(node, sequence);
        let is_inside = self.is_in_range(index, len);
        let found = |this: &mut Self| {
            let item = this.item(sequence, this.items(ty), index);
            Some(read(this, item))
        };
        let missing = |this: &mut Self| {
            this.fault(node.origin, Reason::Index, &[index, len]);
            let zero = this.constant(this.program.zeros[&node.ty]);
            Some(read(this, zero))
        };
        self.checked(is_inside, found, missing).unwrap_or(sequence)
    }

    /// The address of the item that an `Item` node names.
    pub fn known_item(&mut self, node: &Expr, offset: i64) -> Value {
        let sequence = self.value(&node.args[0]);
        self.known_item_in(sequence, node, offset)
    }

    /// Cranelift moves the fixed part out of the loop, and folds the rest into the load or store.
    fn known_item_in(&mut self, sequence: Value, node: &Expr, offset: i64) -> Value {
        let items = self.items(node.args[0].ty);
        let at = node.args[1..].iter().fold(sequence, |at, index| {
            let index = self.value(index);
            self.address_of_item(at, index, items.stride)
        });
        self.offset_by(at, i64::from(items.start) + offset * i64::from(items.stride))
    }

    /// Evaluates every index of a chain, then follows it. At the first that is out of range, gives a scratch zero.
    pub fn bind(&mut self, function: &Function, step: &Step, alias: LocalId) {
        let mut links: Vec<&Expr> = std::iter::successors(Some(&step.args[0]), |link| {
            matches!(link.kind, Op::Field(_) | Op::Index | Op::Item(_)).then(|| &link.args[0])
        })
        .collect();
        let mut at = links.pop().map_or(self.own.frame, |root| self.address(root));
        let links: Vec<(&Expr, Option<Value>)> =
            links.into_iter().rev().map(|link| (link, link.args.get(1).map(|index| self.value(index)))).collect();
        let (missing, after) = (self.cold_block(), self.b.create_block());
        for (link, index) in links {
            at = match (&link.kind, index) {
                (Op::Field(offset), _) => self.plus(at, *offset),
                (Op::Item(offset), _) => self.known_item_in(at, link, *offset),
                (_, index) => {
                    let index = index.unwrap_or(at);
                    let len = self.length_checked(link, at);
                    let is_inside = self.is_in_range(index, len);
                    self.require(is_inside, |this| {
                        this.fault(link.origin, Reason::Index, &[index, len]);
                        this.jump(missing, &[]);
                    });
                    self.item(at, self.items(link.args[0].ty), index)
                }
            };
        }
        self.jump(after, &[at]);
        self.enter(missing);
        if let cost @ 1.. = Rate::COPY.cost(self.types()[step.ty].size) {
            let cost = self.long(cost as i64);
            self.spend(cost, step.origin);
        }
        let scratch = self.plus(self.own.frame, function.local(alias).offset);
        self.store_zero(scratch, step.ty);
        self.jump(after, &[scratch]);
        let found = self.b.append_block_param(after, I64);
        self.enter(after);
        match (&mut self.own.homes[alias.0 as usize], self.own.shared) {
            (&mut Home::Shared(offset), Some(shared)) => {
                _ = self.b.ins().store(ANY_ADDRESS, found, shared, offset as i32)
            }
            (&mut Home::MovingPointer(address), _) => self.b.def_var(address, found),
            (home, _) => *home = Home::Pointer(Some(found)),
        }
    }

    pub fn contains(&mut self, sequence: Value, ty: Type, sought: Value) -> Value {
        let (items, len, after) = (self.items(ty), self.length(sequence, ty), self.b.create_block());
        let (mut start, end) = (self.plus(sequence, items.start), self.item(sequence, items, len));
        let [no, yes] = [0, 1].map(|answer| self.b.ins().iconst(I8, answer));
        if let Some(wanted) = self.repeated(items, sought).filter(|_| self.optimises && items.capacity >= 8) {
            let in_whole_vectors = self.b.ins().band_imm_s(len, -i64::from(16 / items.stride));
            let rest = self.item(sequence, items, in_whole_vectors);
            self.for_each_address(std::mem::replace(&mut start, rest), rest, 16, |this, at| {
                let (ty, next) = (this.type_of(wanted), this.b.create_block());
                let some = this.b.ins().load(ty, ANY_ADDRESS, at, 0);
                let equal = this.compare_registers(Compare::Equal, some, wanted);
                let equal = this.b.ins().vhigh_bits(I32, equal);
                this.b.ins().brif(equal, after, &[yes.into()], next, &[]);
                this.enter(next);
            });
        }
        self.for_each_address(start, end, items.stride, |this, at| {
            let (item, next) = (this.load(at, items.item), this.b.create_block());
            let is_it = this.compare(Compare::Equal, items.item, item, sought);
            this.b.ins().brif(is_it, after, &[yes.into()], next, &[]);
            this.enter(next);
        });
        self.jump(after, &[no]);
        let found = self.b.append_block_param(after, I8);
        self.enter(after);
        found
    }

    pub fn push(&mut self, step: &Step) {
        let (list, items, item) = (self.value(&step.args[0]), self.items(step.args[0].ty), &step.args[1]);
        let is_built_in_place = self.is_built_of_scalars(item);
        let values = if is_built_in_place { self.inputs(item) } else { vec![self.value(item)] };
        let len = self.stored_length(list);
        let has_room = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, len, i64::from(items.capacity));
        let push = |this: &mut Self| {
            let (end, longer) = (this.item(list, items, len), this.b.ins().iadd_imm_u(len, 1));
            match &item.kind {
                Op::Build(offsets) if is_built_in_place => this.store_parts(end, item, offsets, &values),
                _ => this.store(end, items.item, values[0]),
            }
            this.b.ins().store(ANY_ADDRESS, longer, list, 0);
        };
        self.only_if(has_room, push, step.origin, Reason::ListFull, &[len]);
    }

    /// `pop`, `remove_at` or `clear`. Gives the item popped.
    pub fn change_list(&mut self, step: &Step, inputs: &[Value]) -> Option<Value> {
        let (list, items, origin) = (inputs[0], self.items(step.args[0].ty), step.origin);
        let len = self.stored_length(list);
        let shorten = |this: &mut Self| {
            let len = this.b.ins().iadd_imm_s(len, -1);
            this.b.ins().store(ANY_ADDRESS, len, list, 0);
            len
        };
        match step.kind {
            Action::Pop => {
                let pop = |this: &mut Self| {
                    let last = shorten(this);
                    let last = this.item(list, items, last);
                    Some(this.load(last, items.item))
                };
                return self.checked(len, pop, |this| {
                    this.fault(origin, Reason::PopEmpty, &[]);
                    Some(this.zero(items.item))
                });
            }
            Action::RemoveAt => {
                let remove = |this: &mut Self| {
                    let (gap, end) = (this.item(list, items, inputs[1]), this.item(list, items, len));
                    shorten(this);
                    this.close_gap(gap, end, items);
                };
                let is_inside = self.is_in_range(inputs[1], len);
                self.only_if(is_inside, remove, origin, Reason::Index, &[inputs[1], len]);
            }
            _ => {
                let empty = self.int(0);
                self.b.ins().store(ANY_ADDRESS, empty, list, 0);
            }
        }
        None
    }

    /// Moves the items between a gap and the end down by one. A short list does so in line, sparing its loop a call.
    fn close_gap(&mut self, gap: Value, end: Value, items: Items) {
        let rest = self.plus(gap, items.stride);
        if self.types()[items.item].holds_lists {
            return self.for_each_address(rest, end, items.stride, |this, at| {
                let before = this.b.ins().iadd_imm_s(at, -i64::from(items.stride));
                this.store(before, items.item, at);
            });
        }
        let size = self.b.ins().isub(end, rest);
        if !items.stride.is_multiple_of(4) || items.stride * items.capacity > SHORT_LIST_BYTES {
            return self.tell(service!(copy), &[gap, rest, size]);
        }
        let (in_vectors, mut from) = (self.b.ins().band_imm_s(size, -16), rest);
        for (ty, until) in [(I8X16, self.b.ins().iadd(rest, in_vectors)), (I32, end)] {
            self.for_each_address(std::mem::replace(&mut from, until), until, ty.bytes(), |this, at| {
                let moved = this.b.ins().load(ty, ANY_ADDRESS, at, 0);
                this.b.ins().store(ANY_ADDRESS, moved, at, -(items.stride as i32));
            });
        }
    }

    fn length_checked(&mut self, node: &Expr, sequence: Value) -> Value {
        match node.args.get(2) {
            Some(copy) => self.value(copy),
            None => self.length(sequence, node.args[0].ty),
        }
    }

    /// One unsigned compare, which a negative index fails too.
    fn is_in_range(&mut self, index: Value, len: Value) -> Value {
        self.has_ranges = true;
        let limit = if self.type_of(index) == I64 { self.b.ins().uextend(I64, len) } else { len };
        self.b.ins().icmp(IntCC::UnsignedLessThan, index, limit)
    }

    fn item(&mut self, sequence: Value, items: Items, index: Value) -> Value {
        let item = self.address_of_item(sequence, index, items.stride);
        self.plus(item, items.start)
    }
}
