//! Reads the text of many objects at once.
//!
//! An object's own fields say which bytes of its array are text, and in which encoding. Short arrays are
//! copied in the same sweep as those fields, so most batches need no second one.

use foldhash::HashMap;
use hg_graph::{OutOfMemory, Stop, filled, push, with_room};
use hg_hprof::ValueType;

use super::{BatchReader, Numbered, Read};
use crate::classes::{ClassId, STRING};
use crate::heap::{FieldPlace, Form};
use crate::index::ObjectId;
use crate::links::Linked;
use crate::read::decode_text;

const BUILDER: &str = "java.lang.AbstractStringBuilder";
const LONGEST_COPY: u64 = 64 << 10;
/// Copies are taken so many between two pauses, since a pattern may be slow on each.
const PAUSE_TEXTS: usize = 1 << 10;
/// The room for copies, and how much it grows with each object of the batch.
const COPY_BYTES: usize = 8 << 20;
const COPY_BYTES_PER_OBJECT: usize = 32;

/// Where a class's instances keep their text.
#[derive(Clone, Copy, Default)]
struct TextFields {
    /// `None` if the object is its own array.
    value_slot: Option<u32>,
    coder: Option<FieldPlace>,
    offset: Option<FieldPlace>,
    count: Option<FieldPlace>,
}

/// The type of an array's elements, and whether bytes are UTF-16.
type Encoding = (ValueType, bool);

enum FirstRead {
    /// `layout` is a place in [`Plan::layouts`].
    Fields {
        array: ObjectId,
        layout: u32,
        copy_at: Option<u32>,
    },
    Copy {
        at: u32,
    },
}

/// What there is to read of a batch.
#[derive(Default)]
struct Plan {
    first: Vec<Read<FirstRead>>,
    layouts: Vec<TextFields>,
    objects_with_fields: usize,
    copied_bytes: usize,
    texts: Vec<Read<Encoding>>,
    /// Those that no string is known to hold.
    byte_arrays: Vec<Read<Encoding>>,
}

impl Plan {
    #[inline(never)]
    fn of(linked: Linked, objects: impl Iterator<Item = Numbered>) -> Result<Plan, OutOfMemory> {
        let mut plan = Plan::default();
        let mut layout_by_class = HashMap::default();
        for (number, object) in objects {
            let class = linked.index.class(object);
            let layout = *layout_by_class.entry(class).or_insert_with(|| {
                plan.layouts.push(text_fields(linked, class)?);
                Some(plan.layouts.len() as u32 - 1)
            });
            if let Some(layout) = layout {
                plan.add(linked, (number, object), layout)?;
            }
        }
        Ok(plan)
    }

    #[inline(always)]
    fn add(&mut self, linked: Linked, (number, object): Numbered, layout: u32) -> Result<(), OutOfMemory> {
        let fields = self.layouts[layout as usize];
        let Linked { heap, index, links } = linked;
        let Some(array) = fields.value_slot.map_or(Some(object), |slot| links.graph.target(object, slot))
        else {
            return Ok(());
        };
        let Some(whole) = text_read(linked, number, array, [None; 3]) else { return Ok(()) };
        let Some(end) = fields.places().into_iter().flatten().map(FieldPlace::end).max() else {
            let is_bytes = matches!(heap.form(index.class(object)), Form::Array(ValueType::Byte));
            return push(if is_bytes { &mut self.byte_arrays } else { &mut self.texts }, whole);
        };
        self.objects_with_fields += 1;
        let Read { offset, bytes, .. } = whole;
        let has_room = self.copied_bytes < COPY_BYTES + COPY_BYTES_PER_OBJECT * self.objects_with_fields;
        let copy_at =
            u32::try_from(self.copied_bytes).ok().filter(|_| has_room && u64::from(bytes) <= LONGEST_COPY);
        if let Some(at) = copy_at {
            push(&mut self.first, Read { offset, bytes, number, how: FirstRead::Copy { at } })?;
            self.copied_bytes += bytes as usize;
        }
        let how = FirstRead::Fields { array, layout, copy_at };
        push(&mut self.first, Read { offset: index.data_offset(object), bytes: end as u32, number, how })
    }
}

impl TextFields {
    fn places(self) -> [Option<FieldPlace>; 3] {
        [self.coder, self.offset, self.count]
    }
}

impl BatchReader<'_> {
    /// Gives `take` the text of strings, string builders, and arrays of chars or bytes. Other objects are
    /// skipped.
    pub async fn text(
        &mut self,
        objects: impl Iterator<Item = Numbered>,
        mut take: impl FnMut(u32, &str),
    ) -> Result<(), Stop> {
        let linked @ Linked { heap, index, .. } = self.linked;
        let Plan { first, layouts, objects_with_fields, copied_bytes, mut texts, byte_arrays } =
            Plan::of(linked, objects)?;
        let mut copies = filled(0, copied_bytes)?;
        let copy_count = first.len() - objects_with_fields;
        // Their offsets are those in `copies`.
        let mut copied = with_room(copy_count)?;
        texts.try_reserve(objects_with_fields - copy_count).or(Err(OutOfMemory))?;
        self.read(first, |read, data| match read.how {
            FirstRead::Copy { at } => copies[at as usize..][..data.len()].copy_from_slice(data),
            FirstRead::Fields { array, layout, copy_at } => {
                let value =
                    |place: Option<FieldPlace>| u32::try_from(place?.read(data, heap)?.integer()?).ok();
                let text =
                    text_read(linked, read.number, array, layouts[layout as usize].places().map(value));
                match text.zip(copy_at) {
                    Some((text, at)) => copied.push(Read {
                        offset: u64::from(at) + text.offset - index.data_offset(array),
                        ..text
                    }),
                    None => texts.extend(text),
                }
            }
        })
        .await?;

        self.cut_texts +=
            texts.iter().chain(&byte_arrays).filter(|read| read.bytes == Self::TEXT_BYTES).count() as u64;
        let is_big_endian = heap.has_big_endian_text();
        let mut scratch = String::new();
        // Bytes are UTF-8 if they can be. Those of a string, taken by themselves, are Latin-1.
        self.read(byte_arrays, |read, bytes| match str::from_utf8(bytes) {
            Ok(text) => take(read.number, text),
            Err(_) => take(read.number, decode_text(bytes, read.how, is_big_endian, &mut scratch)),
        })
        .await?;
        let mut take_text = |read: &Read<Encoding>, bytes: &[u8]| {
            take(read.number, decode_text(bytes, read.how, is_big_endian, &mut scratch))
        };
        for reads in copied.chunks(PAUSE_TEXTS) {
            take_copies(reads, &copies, &mut take_text);
            self.pause().await?;
        }
        self.read(texts, take_text).await
    }
}

#[inline(never)]
fn take_copies<T>(reads: &[Read<T>], copies: &[u8], take: &mut impl FnMut(&Read<T>, &[u8])) {
    reads.iter().for_each(|read| take(read, &copies[read.offset as usize..][..read.bytes as usize]));
}

fn text_fields(Linked { heap, links, .. }: Linked, class: ClassId) -> Option<TextFields> {
    if matches!(heap.form(class), Form::Array(_) | Form::InlineString) {
        return Some(TextFields::default());
    }
    (&*heap.classes[class].name == STRING || heap.classes.extends(class, BUILDER)).then_some(())?;
    let [coder, offset, count] = ["coder", "offset", "count"].map(|name| heap.field_place(class, name));
    Some(TextFields { value_slot: Some(links.slot(heap, class, "value")?), coder, offset, count })
}

#[inline(always)]
fn text_read(
    Linked { heap, index, .. }: Linked,
    number: u32,
    array: ObjectId,
    [coder, offset, count]: [Option<u32>; 3],
) -> Option<Read<Encoding>> {
    let (element @ (ValueType::Byte | ValueType::Char), length) = index.elements(heap, array)? else {
        return None;
    };
    let is_wide = coder == Some(1);
    let whole = u64::from(length) * element.width(0) as u64;
    let unit = if is_wide { 2 } else { element.width(0) as u64 };
    let start = (u64::from(offset.unwrap_or(0)) * unit).min(whole);
    let bytes = count
        .map_or(whole, |count| u64::from(count) * unit)
        .min(whole - start)
        .min(BatchReader::TEXT_BYTES.into());
    Some(Read {
        offset: index.data_offset(array) + start,
        bytes: bytes as u32,
        number,
        how: (element, is_wide),
    })
}
