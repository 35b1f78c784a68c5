//! Finds the collection inside any wrappers, and reads the size that it states.

use std::io;

use super::{Collection, Shown};
use crate::classes::{ClassId, Role, Shape};
use crate::heap::{FieldPlace, Heap};
use crate::index::ObjectId;
use crate::links::Linked;
use crate::read::Reader;

const SIZES: [&str; 10] = [
    "size",
    "elementCount",
    "count",
    "mSize",
    "cnt",
    "_count",
    "size0",
    "contentSize",
    "tableSize",
    "occupied",
];
/// Wrappers around wrappers are followed this far.
const MOST_WRAPPERS: usize = 8;

/// Where the instances of a collection's class keep their numbers.
pub(crate) struct Header {
    sizes: Vec<FieldPlace>,
    base_count: Option<FieldPlace>,
    start: Option<FieldPlace>,
}

impl Header {
    pub(crate) fn of(heap: &Heap, class: ClassId, shape: Shape) -> Header {
        // A subclass may have a field of the same name for something else.
        let stores = |&class: &_| heap.classes[class].fields().any(|field| shape.stores_in(&field.name));
        let own = heap.classes.ancestry(class).filter(stores).last();
        let place = |name: &str| heap.field_place(own?, name).and(heap.field_place(class, name));
        Header {
            sizes: SIZES.into_iter().filter_map(place).collect(),
            base_count: place("baseCount"),
            start: if let Shape::Ring(_, start) = shape { place(start) } else { None },
        }
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &FieldPlace> {
        self.sizes.iter().chain(&self.base_count).chain(&self.start)
    }

    /// How much of an instance's data holds them.
    pub(in crate::read) fn bytes(&self) -> u32 {
        self.places().map(|place| place.end() as u32).max().unwrap_or(0)
    }

    pub(in crate::read) fn complete(
        &self,
        linked: Linked,
        collection: Collection,
        data: &[u8],
    ) -> Collection {
        let number = |place: &FieldPlace| u32::try_from(place.read(data, linked.heap)?.integer()?).ok();
        // Under contention, part of a concurrent map's count is kept elsewhere.
        let base_count =
            self.base_count.filter(|_| linked.follow(collection.object, "counterCells").is_none());
        let size = self.sizes.iter().chain(&base_count).find_map(number);
        let collection =
            Collection { size, start: self.start.iter().find_map(number).unwrap_or(0), ..collection };
        if size == Some(0) { collection.doubted(linked) } else { collection }
    }
}

impl Collection {
    /// It lacks its numbers until a [`Header`] completes it.
    pub(in crate::read) fn within(linked: Linked, mut object: ObjectId) -> Option<Collection> {
        let mut shown = Shown::All;
        let mut is_cached = false;
        for _ in 0..MOST_WRAPPERS {
            let Role::Collection(shape) = linked.heap.role(linked.index.class(object)) else { break };
            let (Shape::Same(field) | Shape::Keys(field) | Shape::Values(field) | Shape::Cache(field)) =
                shape
            else {
                return Some(Collection {
                    object,
                    shape,
                    shown,
                    is_cached,
                    size: None,
                    counted: None,
                    start: 0,
                });
            };
            object = linked.follow(object, field)?;
            is_cached |= matches!(shape, Shape::Cache(_));
            shown = match shape {
                Shape::Keys(_) => Shown::Keys,
                Shape::Values(_) => Shown::Values,
                _ => shown,
            };
        }
        None
    }

    /// The collection that holds the elements, inside any wrappers.
    pub fn object(self) -> ObjectId {
        self.object
    }
}

impl Linked<'_> {
    /// Whether the object is a collection whose elements can be listed, and then whether it is a map.
    pub fn is_map(self, object: ObjectId) -> Option<bool> {
        Collection::within(self, object).map(Collection::is_map)
    }

    /// The next cell of a list that is made of cells.
    pub fn rest_of(self, cell: ObjectId) -> Option<ObjectId> {
        Collection::within(self, cell)?.cells(self).nth(1)
    }
}

impl Reader<'_> {
    /// The object as a collection. `None` if it is none, or if the references are not linked yet.
    pub fn collection(&mut self, object: ObjectId) -> io::Result<Option<Collection>> {
        let found = self.linked().and_then(|linked| Some((linked, Collection::within(linked, object)?)));
        let Some((linked, collection)) = found else { return Ok(None) };
        let header = Header::of(self.heap, self.index.class(collection.object), collection.shape);
        let data = self.file.read(self.index.data_offset(collection.object), header.bytes() as usize)?;
        Ok(Some(header.complete(linked, collection, &data)))
    }
}
