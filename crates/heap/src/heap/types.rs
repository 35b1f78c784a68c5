//! Which classes are assignable to a type, in the sense of Java's `isAssignableFrom`.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use hg_hprof::{Id, ValueType};

use super::Heap;
use crate::classes::{Class, ClassId, Interfaces, OBJECT, loose};

const ARRAY_SUPERTYPES: [&str; 3] = [OBJECT, "java.lang.Cloneable", "java.io.Serializable"];
/// The JVM's own limit.
const MOST_DIMENSIONS: usize = 255;

/// The classes with instances that are assignable to a type.
#[derive(Debug, Default)]
pub struct Members {
    pub classes: Vec<ClassId>,
    /// How many more classes might be, if the type is an interface.
    pub undecided: usize,
}

/// An element type's name, and a number of array dimensions.
type TypeName = (Arc<str>, usize);

pub struct Types {
    /// Each member comes with the loader of the supertype, since a name can be several classes.
    members_by_superclass: HashMap<TypeName, Vec<(ClassId, Id)>>,
    /// Keyed by the interface's [`loose`] name.
    members_by_interface: HashMap<TypeName, Vec<ClassId>>,
    /// The classes whose interfaces are not all known.
    undecided_by_dimensions: HashMap<usize, HashSet<ClassId>>,
    possible_interfaces: HashSet<Arc<str>>,
}

fn split(name: &str) -> (&str, usize) {
    let element = name.trim_end_matches("[]");
    (element, ((name.len() - element.len()) / 2).min(MOST_DIMENSIONS))
}

impl Types {
    pub fn new(heap: &Heap, interfaces: &Interfaces) -> Types {
        let mut types = Types {
            members_by_superclass: HashMap::default(),
            members_by_interface: HashMap::default(),
            undecided_by_dimensions: HashMap::default(),
            possible_interfaces: possible_interfaces(heap, interfaces),
        };
        let by_name_and_loader: HashMap<(&str, Id), ClassId> =
            heap.classes.iter().map(|(id, class)| ((&*class.name, class.loader), id)).collect();
        for (id, class) in heap.classes.iter().filter(|&(id, _)| heap.row(id).instances > 0) {
            let (element, dimensions) = split(&class.name);
            let element_class =
                if dimensions == 0 { Some(&id) } else { by_name_and_loader.get(&(element, class.loader)) };
            let lineage: Vec<&Class> =
                element_class.into_iter().flat_map(|&id| heap.classes.lineage(id)).collect();
            types.add(id, class, &lineage, interfaces);
        }
        types
    }

    /// Lists a class under each of its supertypes. `lineage` is that of its element type, if the dump has
    /// that.
    fn add(&mut self, id: ClassId, class: &Class, lineage: &[&Class], interfaces: &Interfaces) {
        let (element, dimensions) = split(&class.name);
        let mut extends = |name: Arc<str>, dimensions, loader| {
            self.members_by_superclass.entry((name, dimensions)).or_default().push((id, loader));
        };
        extends(element.into(), dimensions, class.loader);
        for superclass in lineage.iter().skip(1).filter(|superclass| &*superclass.name != OBJECT) {
            extends(superclass.name.clone(), dimensions, superclass.loader);
        }
        for fewer in 0..dimensions {
            ARRAY_SUPERTYPES.iter().for_each(|&name| extends(name.into(), fewer, Id::NULL));
        }
        if element == OBJECT
            || (dimensions > 0 && ValueType::PRIMITIVES.iter().any(|kind| kind.keyword() == element))
        {
            return;
        }
        extends(OBJECT.into(), dimensions, Id::NULL);

        let listed = |name: &str| interfaces.of(name).filter(|declared| declared.interfaces.is_some());
        let own = listed(element);
        if own.is_none_or(|declared| declared.is_ambiguous) {
            self.undecided_by_dimensions.entry(dimensions).or_default().insert(id);
        }
        let nearest = own.or_else(|| lineage.iter().find_map(|superclass| listed(&superclass.name)));
        for interface in nearest.into_iter().flat_map(|declared| declared.interfaces.iter().flatten()) {
            self.members_by_interface.entry((interface.clone(), dimensions)).or_default().push(id);
        }
    }

    /// What is assignable to the classes called `name`, in one loader or in any.
    pub fn members(&self, name: &str, loader: Option<Id>) -> Members {
        let (element, dimensions) = split(name);
        let subclasses = self.members_by_superclass.get(&(element.into(), dimensions)).into_iter().flatten();
        let mut classes: Vec<ClassId> = subclasses
            .filter(|member| loader.is_none_or(|loader| loader == member.1))
            .map(|member| member.0)
            .collect();
        let may_be_interface = self.possible_interfaces.contains(element);
        if may_be_interface {
            classes.extend(
                self.members_by_interface.get(&(loose(element).into(), dimensions)).into_iter().flatten(),
            );
        }
        classes.sort_unstable();
        classes.dedup();
        let undecided = self.undecided_by_dimensions.get(&dimensions).filter(|_| may_be_interface);
        let undecided =
            undecided.map_or(0, |all| all.len() - classes.iter().filter(|class| all.contains(class)).count());
        Members { classes, undecided }
    }
}

/// In a dump an interface looks like a subclass of `Object` with no fields, instances or subclasses.
fn possible_interfaces(heap: &Heap, interfaces: &Interfaces) -> HashSet<Arc<str>> {
    let superclasses: HashSet<ClassId> =
        heap.classes.iter().filter_map(|(_, class)| class.superclass).collect();
    let looks_like_one = |&(id, class): &(ClassId, &Class)| {
        class.fields.is_empty()
            && heap.row(id).instances == 0
            && !superclasses.contains(&id)
            && class.superclass.is_none_or(|superclass| &*heap.classes[superclass].name == OBJECT)
            && interfaces.of(&class.name).is_none_or(|declared| declared.may_be_interface)
    };
    heap.classes.iter().filter(looks_like_one).map(|(_, class)| class.name.clone()).collect()
}
