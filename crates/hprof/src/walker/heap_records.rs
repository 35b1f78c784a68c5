//! Steps through the sub-records of a heap record, whose stated length may be wrong.

use super::{AfterSkip, Extent, Need, Place, SMALL, Until, View, Visitor, Walker};
use crate::damage::Damage;
use crate::object::{INSTANCE, OBJECT_ARRAY, Object, PRIMITIVE_ARRAY, Shape};
use crate::part::Part;
use crate::plausible::{self, LOOKAHEAD};
use crate::record::{RecordHeader, SubRecord, Undecodable};
use crate::root::Root;
use crate::value::{Id, IdSize};

impl Walker {
    pub(super) fn heap(
        &mut self,
        view: View,
        extent: Extent,
        visitor: &mut impl Visitor,
    ) -> Result<(), Need> {
        let offset = self.cursor.offset;
        let room = if let Extent::Stated { end, .. } = extent { end - offset } else { u64::MAX };
        if room == 0 {
            return self.leave_record(view, visitor);
        }
        if self.until == Until::FirstObject && matches!(view.bytes.first(), Some(INSTANCE..=PRIMITIVE_ARRAY))
        {
            self.stopped = true;
            return Ok(());
        }
        let in_view = |count: u64| count.min(view.bytes.len() as u64) as usize;
        let bytes = &view.bytes[..in_view(room)];
        let last_start = in_view(self.until.offset() - offset);
        let taken = match self.id_size {
            IdSize::Four => whole_objects::<4>(bytes, last_start, offset, visitor),
            IdSize::Eight => whole_objects::<8>(bytes, last_start, offset, visitor),
        };
        self.cursor.offset += taken as u64;
        if taken == 0 { self.sub_record(view, extent, room, visitor) } else { Ok(()) }
    }

    /// At the stated end, which for a writer that died before patching the length is the very start.
    fn leave_record(&mut self, view: View, visitor: &mut impl Visitor) -> Result<(), Need> {
        view.require(RecordHeader::BYTES)?;
        if !plausible::heap_boundary(view.bytes) {
            view.require(LOOKAHEAD)?;
            if !plausible::records(view.bytes, self.id_size)
                && plausible::sub_records(view.bytes, self.id_size, u64::MAX)
            {
                self.distrust_length(visitor);
                return Ok(());
            }
        }
        self.cursor.place = Place::BetweenRecords;
        Ok(())
    }

    fn distrust_length(&mut self, visitor: &mut impl Visitor) {
        if let Place::Heap(Extent::Stated { at, end, .. }) = self.cursor.place {
            visitor.damage(Damage::WrongLength { at, stated: end - at - RecordHeader::BYTES as u64 });
            self.cursor.place = Place::Heap(Extent::Open);
        }
    }

    /// Takes one step over whatever the fast loop would not.
    fn sub_record<V: Visitor>(
        &mut self,
        view: View,
        extent: Extent,
        room: u64,
        visitor: &mut V,
    ) -> Result<(), Need> {
        view.require(Object::MAX_HEADER)?;
        if plausible::heap_boundary(view.bytes) || (view.bytes.is_empty() && extent == Extent::Open) {
            self.distrust_length(visitor);
            if let (Extent::Unseen, Some(guess)) = (extent, &mut self.guess) {
                guess.first_record_end = Some(self.cursor.offset);
            }
            self.cursor.place = Place::BetweenRecords;
            return Ok(());
        }
        match SubRecord::decode(view.bytes, self.id_size) {
            Ok((_, length)) if length > room => self.overrun(view, extent, room, visitor)?,
            Ok((SubRecord::Root, length)) => {
                if let Some(root) = Root::decode(view.bytes, self.id_size) {
                    visitor.part(Part::Root(root.object, self.ahead(length)));
                    visitor.root(root);
                }
                self.skip(length, AfterSkip::Nothing);
            }
            Ok((SubRecord::Remark, length)) => {
                visitor.part(Part::Root(
                    self.id_size.read(view.bytes, 1).unwrap_or(Id::NULL),
                    self.ahead(length),
                ));
                self.skip(length, AfterSkip::Nothing);
            }
            Ok((SubRecord::Space(code), length)) => {
                visitor.part(Part::Structure(self.ahead(length)));
                self.id_size.read(view.bytes, 5).into_iter().for_each(|name| visitor.part(Part::Name(name)));
                visitor.space(code);
                self.skip(length, AfterSkip::Nothing);
            }
            Ok((SubRecord::EmptiedArray(array), length)) => {
                self.cursor.offset += length;
                visitor.emptied_array(array, self.cursor.offset);
            }
            Ok((SubRecord::Class(class), length)) => {
                visitor.part(Part::Class(self.cursor.offset, &view.bytes[..length as usize]));
                visitor.class(class);
                self.cursor.offset += length;
            }
            Ok((SubRecord::Object(object), length)) => {
                let is_wanted =
                    length <= V::WHOLE_BYTES && !matches!(object.shape, Shape::PrimitiveArray { .. });
                view.require(if is_wanted { length } else { length.min(SMALL) } as usize)?;
                let header = object.header_bytes(self.id_size);
                match view.bytes.get(header..length.min(usize::MAX as u64) as usize) {
                    Some(data) => {
                        visitor.object(object, self.cursor.offset + header as u64, data);
                        self.cursor.offset += length;
                    }
                    None => self.skip(length, AfterSkip::Visit(object)),
                }
            }
            Err(Undecodable::Short) if view.reaches_end => self.cut(None, visitor),
            Err(Undecodable::Short) => return Err(Need(view.bytes.len() + (64 << 10))),
            Err(Undecodable::Invalid) => self.abandon_record(view, extent),
        }
        Ok(())
    }

    /// A sub-record reaches past the end of its record, so one of their two lengths is wrong.
    fn overrun(
        &mut self,
        view: View,
        extent: Extent,
        room: u64,
        visitor: &mut impl Visitor,
    ) -> Result<(), Need> {
        view.require(2 * LOOKAHEAD)?;
        let record_length_is_right = if room <= LOOKAHEAD as u64 {
            plausible::skip(view.bytes, room).is_some_and(|next| plausible::records(next, self.id_size))
        } else {
            // A whole dump of more than 4 GiB states its length modulo 2^32.
            matches!(extent, Extent::Stated { whole_dump: false, .. })
        };
        if record_length_is_right {
            self.abandon_record(view, extent);
        } else {
            self.distrust_length(visitor);
        }
        Ok(())
    }

    /// Sub-records have no length, so the next safe place is the next record.
    fn abandon_record(&mut self, view: View, extent: Extent) {
        let at = self.cursor.offset;
        let tag = view.bytes[0];
        match extent {
            Extent::Stated { end, .. } => {
                self.skip(end - at, AfterSkip::Report(Damage::BadSubRecord { at, tag, lost: end - at }));
                self.cursor.place = Place::BetweenRecords;
            }
            Extent::Open => self.lose_track(Some(tag)),
            Extent::Unseen => self.stopped = true,
        }
    }
}

/// The fast loop. Visits objects that start before `last_start` and lie wholly in `bytes`.
#[inline(never)]
fn whole_objects<const ID_BYTES: usize>(
    bytes: &[u8],
    last_start: usize,
    offset: u64,
    visitor: &mut impl Visitor,
) -> usize {
    let id_size = if ID_BYTES == 4 { IdSize::Four } else { IdSize::Eight };
    let mut rest = bytes;
    let unwanted = bytes.len().saturating_sub(last_start);
    while rest.len() > unwanted
        && let Some(head) = rest.first_chunk::<{ Object::MAX_HEADER }>()
    {
        // Each kind gets its own copy of the visit, which then need not ask again what kind it has.
        macro_rules! visit {
            () => {{
                let Some(object) = Object::decode(head, id_size) else { break };
                let header = object.header_bytes(id_size);
                let length = object.record_bytes(id_size);
                if length > rest.len() as u64 {
                    break;
                }
                let (record, after) = rest.split_at(length as usize);
                let data = record.get(header..).unwrap_or_default();
                visitor.object(object, offset + (bytes.len() - rest.len() + header) as u64, data);
                rest = after;
            }};
        }
        match head[0] {
            INSTANCE => visit!(),
            PRIMITIVE_ARRAY => visit!(),
            OBJECT_ARRAY => visit!(),
            _ => break,
        }
    }
    bytes.len() - rest.len()
}
