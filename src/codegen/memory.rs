//! Loading, storing, copying and filling values.

use super::lowering::{Lowering, register_type, service};
use crate::ir::{Expr, Op, Shape, Type};
use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I8, I8X16, I16, I32, I32X4, I64};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, Value};
use cuewire_runtime::internal::types::{Items, TEXT_START};

pub(super) const ANY_ADDRESS: MemFlagsData = MemFlagsData::new().with_notrap();
/// For what cannot change while an entry runs, so that Cranelift may share and move the load.
pub(super) const FIXED: MemFlagsData = ANY_ADDRESS.with_readonly().with_can_move();

/// Up to this many bytes are moved by instructions in line rather than by a service.
const INLINE_BYTES: u32 = 128;
/// What one pass of a loop that fills stores.
const FILL_BYTES: u32 = 64;

impl Lowering<'_> {
    /// The value at an address; for an aggregate, the address itself.
    pub fn load(&mut self, address: Value, ty: Type) -> Value {
        if self.types().is_aggregate(ty) {
            return address;
        }
        if ty != Type::VEC3 {
            return self.b.ins().load(register_type(self.program, ty), ANY_ADDRESS, address, 0);
        }
        let (xy, z) =
            (self.b.ins().load(F64, ANY_ADDRESS, address, 0), self.b.ins().load(F32, ANY_ADDRESS, address, 8));
        let vector = self.b.ins().splat(F64X2, xy);
        let vector = self.reinterpreted(F32X4, vector);
        self.b.ins().insertlane(vector, z, 2)
    }

    /// Stores a scalar, or copies an aggregate from the address that `value` is.
    pub fn store(&mut self, address: Value, ty: Type, value: Value) {
        let size = self.types()[ty].size;
        match (&self.types()[ty].shape, self.types().items(ty)) {
            (Shape::Vec3, _) => {
                let halves = self.reinterpreted(F64X2, value);
                let (xy, z) = (self.b.ins().extractlane(halves, 0), self.b.ins().extractlane(value, 2));
                self.b.ins().store(ANY_ADDRESS, xy, address, 0);
                self.b.ins().store(ANY_ADDRESS, z, address, 8);
            }
            // A string may be kept in less room than its type has, so only its own length is read.
            (Shape::Text { .. }, _) => self.copy_in_use(address, value, TEXT_START + 1, 1),
            // The unused room of a list stays as it is, since a `ref` may still name an item there.
            (_, Some(items)) if items.is_list && !self.types()[items.item].holds_lists => {
                self.copy_in_use(address, value, items.start, items.stride)
            }
            _ if self.types()[ty].holds_lists => {
                let args = [self.context, self.type_number(ty), address, value];
                self.tell(service!(copy_value), &args);
            }
            _ if self.types().is_aggregate(ty) => self.copy(address, value, size),
            _ => _ = self.b.ins().store(ANY_ADDRESS, value, address, 0),
        }
    }

    pub fn store_zero(&mut self, address: Value, ty: Type) {
        let (size, offset) = (self.types()[ty].size, self.program.zeros[&ty]);
        let is_blank = offset as usize == self.program.manifest.constants.bytes.len();
        match self.types()[ty].shape {
            Shape::Text { .. } => self.set_bytes(address, 0, TEXT_START + 1),
            Shape::List { .. } => self.set_bytes(address, 0, 4),
            _ if is_blank && !self.types()[ty].holds_lists => self.set_bytes(address, 0, size),
            _ => {
                let zero = self.constant(offset);
                let zero = self.load(zero, ty);
                self.store(address, ty, zero);
            }
        }
    }

    /// The zero value of a type; for an aggregate, its address among the constants.
    pub fn zero(&mut self, ty: Type) -> Value {
        let address = self.constant(self.program.zeros[&ty]);
        self.load(address, ty)
    }

    pub fn constant(&mut self, offset: u32) -> Value {
        self.plus(self.context, self.layout.constant(self.program.numbering.first_constant + offset))
    }

    /// Room in the frame for the aggregate that a node makes.
    pub fn scratch_for(&mut self, node: &Expr) -> Value {
        let offset = self.own.scratch;
        self.own.scratch += node.scratch_bytes(self.types());
        self.plus(self.own.frame, offset)
    }

    pub fn reinterpreted(&mut self, ty: clif::Type, vector: Value) -> Value {
        self.b.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// `start + index * stride`, for an index that is not negative.
    pub fn address_of_item(&mut self, start: Value, index: Value, stride: u32) -> Value {
        let index = if self.type_of(index) == I64 { index } else { self.b.ins().uextend(I64, index) };
        let ((base, offset), scaled) = (self.base_and_offset(start), self.b.ins().imul_imm_u(index, i64::from(stride)));
        let moved = self.b.ins().iadd(base, scaled);
        self.offset_by(moved, offset)
    }

    /// The length of a string or list.
    pub fn stored_length(&mut self, address: Value) -> Value {
        self.b.ins().load(I32, ANY_ADDRESS, address, 0)
    }

    /// Makes an array or list `count` copies of an item, which has been evaluated to `value`.
    pub fn fill(&mut self, sequence: Value, items: Items, count: u32, item: &Expr, value: Value) {
        let (start, size) = (self.plus(sequence, items.start), count * items.stride);
        let bytes = item.as_scalar().map(|scalar| scalar.bytes());
        match bytes.filter(|bytes| bytes[..items.stride as usize].iter().all(|&byte| byte == bytes[0])) {
            Some(bytes) => self.set_bytes(start, bytes[0], size),
            None if item.ty == Type::BOOL => {
                let (byte, size) = (self.b.ins().uextend(I32, value), self.long(size.into()));
                self.tell(service!(set_bytes), &[start, byte, size]);
            }
            None => {
                let (repeated, mut done) = (self.repeated(items, value).filter(|_| size >= FILL_BYTES), 0);
                if let Some(vector) = repeated {
                    done = size - size % FILL_BYTES;
                    let end = self.plus(start, done);
                    self.for_each_address(start, end, FILL_BYTES, |this, at| {
                        (0..FILL_BYTES as i32)
                            .step_by(16)
                            .for_each(|offset| _ = this.b.ins().store(ANY_ADDRESS, vector, at, offset));
                    });
                }
                let (rest, end) = (self.plus(start, done), self.plus(start, size));
                self.for_each_address(rest, end, items.stride, |this, at| this.store(at, items.item, value));
            }
        }
        if items.is_list {
            let count = self.int(count);
            self.b.ins().store(ANY_ADDRESS, count, sequence, 0);
        }
    }

    /// A vector of copies of an item, if that is a scalar of 4 or 8 bytes.
    pub fn repeated(&mut self, items: Items, item: Value) -> Option<Value> {
        let fits = !self.types().is_aggregate(items.item) && matches!(items.stride, 4 | 8);
        let ty = self.type_of(item).by(16 / items.stride.max(1)).filter(|_| fits)?;
        Some(self.b.ins().splat(ty, item))
    }

    /// Stores the parts of a `Build`. A small one is stored in the moves that copy it, since a processor stalls on a
    /// load that spans several recent stores.
    pub fn store_parts(&mut self, whole: Value, node: &Expr, offsets: &[u32], parts: &[Value]) {
        let size = self.types()[node.ty].size;
        let is_word = |(part, &offset): (&Expr, &u32), position: u32| {
            offset == position * 4 && self.types()[part.ty].size == 4 && !self.types().is_aggregate(part.ty)
        };
        let is_words = size == 4 * parts.len() as u32
            && node.args.iter().zip(offsets).zip(0..).all(|(part, at)| is_word(part, at));
        if !is_words || !matches!(size, 8 | 12 | 16) {
            for ((&offset, part), &value) in offsets.iter().zip(&node.args).zip(parts) {
                let address = self.plus(whole, offset);
                self.store(address, part.ty, value);
            }
            return;
        }
        let word = |&part: &Value| {
            if self.type_of(part) == I32 { part } else { self.b.ins().bitcast(I32, MemFlagsData::new(), part) }
        };
        let words: Vec<Value> = parts.iter().map(word).collect();
        for (ty, offset) in pieces(size) {
            let piece = match (ty, &words[offset as usize / 4..]) {
                (I8X16, [first, rest @ ..]) => {
                    let vector = self.b.ins().scalar_to_vector(I32X4, *first);
                    rest.iter()
                        .zip(1..)
                        .fold(vector, |vector, (&word, lane)| self.b.ins().insertlane(vector, word, lane))
                }
                (I64, &[low, high, ..]) => {
                    let [low, high] = [low, high].map(|word| self.b.ins().uextend(I64, word));
                    let high = self.b.ins().ishl_imm_u(high, 32);
                    self.b.ins().bor(low, high)
                }
                (_, rest) => rest[0],
            };
            self.b.ins().store(ANY_ADDRESS, piece, whole, offset);
        }
    }

    pub fn is_built_of_scalars(&self, value: &Expr) -> bool {
        let is_scalar = |part: &Expr| !self.types().is_aggregate(part.ty);
        matches!(value.kind, Op::Build(_)) && !is_scalar(value) && value.args.iter().all(is_scalar)
    }

    /// Stores what an expression gives, with no detour through scratch room where none is needed.
    pub fn store_expr(&mut self, address: Value, value: &Expr) {
        let literal = if value.kind == Op::Convert { &value.args[0] } else { value };
        match (&value.kind, self.types().items(value.ty)) {
            (Op::Zero, _) => self.store_zero(address, value.ty),
            (Op::Repeat(count), Some(items)) => {
                let item = self.value(&value.args[0]);
                self.fill(address, items, *count, &value.args[0], item);
            }
            (Op::Build(offsets), _) if self.is_built_of_scalars(value) => {
                let parts = self.inputs(value);
                self.store_parts(address, value, offsets, &parts);
            }
            _ if matches!(literal.kind, Op::Pooled(_))
                && self.types().text_capacity(value.ty).is_some()
                && !value.narrows_text(self.types()) =>
            {
                let source = self.value(literal);
                self.copy(address, source, self.types()[literal.ty].size);
            }
            _ => {
                let computed = self.value(value);
                self.store(address, value.ty, computed);
            }
        }
    }

    /// The two may overlap: everything is loaded before anything is stored.
    fn copy(&mut self, to: Value, from: Value, size: u32) {
        if size > INLINE_BYTES {
            let size = self.long(size.into());
            return self.tell(service!(copy), &[to, from, size]);
        }
        let loaded: Vec<(Value, i32)> =
            pieces(size).map(|(ty, offset)| (self.b.ins().load(ty, ANY_ADDRESS, from, offset), offset)).collect();
        loaded.into_iter().for_each(|(piece, offset)| _ = self.b.ins().store(ANY_ADDRESS, piece, to, offset));
    }

    fn copy_in_use(&mut self, to: Value, from: Value, fixed: u32, stride: u32) {
        let (fixed, len) = (self.long(fixed.into()), self.stored_length(from));
        let size = self.address_of_item(fixed, len, stride);
        self.tell(service!(copy), &[to, from, size]);
    }

    fn set_bytes(&mut self, to: Value, byte: u8, size: u32) {
        if size > INLINE_BYTES {
            let (byte, size) = (self.int(byte.into()), self.long(size.into()));
            return self.tell(service!(set_bytes), &[to, byte, size]);
        }
        for (ty, offset) in pieces(size) {
            let piece = match ty {
                I8X16 => self.vector_constant(I8X16, [byte; 16]),
                _ => self.b.ins().iconst(ty, (u64::from_le_bytes([byte; 8]) >> (64 - ty.bits())) as i64),
            };
            self.b.ins().store(ANY_ADDRESS, piece, to, offset);
        }
    }

    pub fn vector_constant(&mut self, ty: clif::Type, bytes: [u8; 16]) -> Value {
        let constant = self.b.func.dfg.constants.insert(bytes[..].into());
        self.b.ins().vconst(ty, constant)
    }
}

/// The widest moves that cover some bytes, each with its offset.
fn pieces(size: u32) -> impl Iterator<Item = (clif::Type, i32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = [I8X16, I64, I32, I16, I8].into_iter().find(|ty| done + ty.bytes() <= size)?;
        done += ty.bytes();
        Some((ty, (done - ty.bytes()) as i32))
    })
}
