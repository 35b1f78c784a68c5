//! Tells whose code each class is, by where it was loaded from.

use std::io;

use foldhash::{HashMap, HashSet};
use hg_heap::{ClassId, Folders, Linked, ObjectId, Reader, StackFrame};
use hg_hprof::{Id, Value, ValueType};

use crate::paths::Author;

const LOCATION_UNITS: u32 = 1000;
/// Each protection domain's location is read from the file. Generated code can have one for every class.
const MOST_DOMAINS: usize = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Authors {
    by_class: Vec<Author>,
}

/// The jar or folder that each protection domain stands for.
fn locations(linked: Linked, reader: &mut Reader) -> io::Result<HashMap<Id, String>> {
    let mut seen = HashSet::default();
    let domains = linked.heap.classes.iter().map(|(_, class)| class.protection_domain);
    let mut locations = HashMap::default();
    for domain in domains.filter(|&domain| seen.insert(domain)).take(MOST_DOMAINS) {
        let path = linked.index.find(domain).and_then(|at| linked.follow(at, "codesource.location.path"));
        let Some(path) = path else { continue };
        if let Some(text) = reader.unhidden(|reader| reader.string(path, LOCATION_UNITS))? {
            locations.insert(domain, text.lossy());
        }
    }
    Ok(locations)
}

/// `BOOT-INF/classes` is one, though it lies in a jar.
fn is_folder(location: &str) -> bool {
    location.trim_end_matches(['/', '!']).ends_with("-INF/classes")
        || (location.ends_with('/') && !location.contains(".jar"))
}

/// What a copy without text needs, for its classes to get the same authors. It takes only the index.
pub fn class_folders(reader: &mut Reader) -> io::Result<Folders> {
    let Reader { heap, index, .. } = *reader;
    let domains: HashSet<Id> = heap.classes.iter().map(|(_, class)| class.protection_domain).collect();
    let mut folders = Folders::default();
    for domain in domains.into_iter().filter_map(|domain| index.find(domain)) {
        let mut follow = |object: Option<ObjectId>, name| {
            let value = object.map(|object| reader.field(object, name)).transpose()?.flatten();
            io::Result::Ok(value.and_then(|value| reader.target(value)))
        };
        let path = ["codesource", "location", "path"].into_iter().try_fold(Some(domain), &mut follow)?;
        let Some((path, array)) = path.zip(follow(path, "value")?) else { continue };
        if reader
            .unhidden(|reader| reader.string(path, LOCATION_UNITS))?
            .is_some_and(|text| is_folder(&text.lossy()))
        {
            let is_wide = reader.field(path, "coder")?.and_then(Value::integer) == Some(1);
            let slash = match index.elements(heap, array) {
                Some((ValueType::Byte, _)) if !is_wide => *b"//",
                Some((ValueType::Byte, _)) if !heap.has_big_endian_text() => *b"/\0",
                _ => *b"\0/",
            };
            folders.insert(index.address(array), slash);
        }
    }
    Ok(folders)
}

fn class_of(method: &str) -> &str {
    method.rsplit_once('.').map_or(method, |(class, _)| class)
}

/// The first two parts of a package, which name an organisation.
fn organisation(class: &str) -> &str {
    let package = class.rsplit_once('.').map_or("", |(package, _)| package);
    package.match_indices('.').nth(1).map_or(package, |(dot, _)| &package[..dot])
}

/// The classes whose `main` is running, or that the launcher started.
fn main_classes(linked: Linked) -> Vec<ClassId> {
    let Linked { heap, index, links } = linked;
    let frames = links.threads().iter().flat_map(|thread| heap.frames(thread.trace));
    let running = frames.filter_map(|frame| frame.method.strip_suffix(".main"));
    let launched = heap.boot_static("sun.launcher.LauncherHelper", "appClass");
    let launched = launched.and_then(|class| index.described_class(index.find(class.target()?)?));
    running.flat_map(|name| heap.classes.named(name)).copied().chain(launched).collect()
}

impl Authors {
    /// If any of the `own_prefixes` is known, the classes whose names start with one are the application's,
    /// and no others.
    pub fn new(linked: Linked, reader: &mut Reader, own_prefixes: &[String]) -> io::Result<Authors> {
        let classes = &linked.heap.classes;
        let has_prefixes = own_prefixes.iter().any(|prefix| Authors::is_known(linked, prefix));
        let locations = locations(linked, reader)?;
        let location = |class: ClassId| locations.get(&classes[class].protection_domain);
        let mut mains = main_classes(linked);
        mains.retain(|&class| Author::of(&classes[class].name) == Author::Own);
        let main_jars: HashSet<&String> = mains.iter().filter_map(|&class| location(class)).collect();
        let main_organisations: HashSet<&str> =
            mains.iter().map(|&class| organisation(&classes[class].name)).collect();
        let has_evidence = !main_jars.is_empty() || locations.values().any(|location| is_folder(location));
        let author = |class: ClassId| {
            let name = &*classes[class].name;
            let by_name = Author::of(name);
            let is_own = match location(class) {
                _ if has_prefixes => own_prefixes.iter().any(|prefix| name.starts_with(prefix)),
                _ if by_name == Author::Platform => false,
                Some(location) if is_folder(location) => true,
                // A shaded jar holds libraries too, and an application may have several jars.
                Some(_) if has_evidence => {
                    by_name == Author::Own && main_organisations.contains(organisation(name))
                }
                _ => by_name == Author::Own,
            };
            match by_name {
                _ if is_own && !name.ends_with("[]") => Author::Own,
                Author::Platform => Author::Platform,
                _ => Author::Library,
            }
        };
        Ok(Authors { by_class: classes.iter().map(|(class, _)| author(class)).collect() })
    }

    pub fn is_known(linked: Linked, prefix: &str) -> bool {
        linked.heap.classes.iter().any(|(_, class)| class.name.starts_with(prefix))
    }

    /// For what must be the same in two dumps, and needs no reading.
    pub fn by_name(linked: Linked) -> Authors {
        Authors { by_class: linked.heap.classes.iter().map(|(_, class)| Author::of(&class.name)).collect() }
    }

    pub fn of_class(&self, class: ClassId) -> Author {
        self.by_class[class.index()]
    }

    pub fn of_frame(&self, linked: Linked, frame: &StackFrame) -> Author {
        let name = class_of(&frame.method);
        linked
            .heap
            .classes
            .named(name)
            .first()
            .map_or_else(|| Author::of(name), |&class| self.of_class(class))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_organisation_is_two_parts_of_a_package() {
        let names = ["com.acme.shop.Cart", "com.acme.Cart", "shop.Cart", "Cart"];
        assert_eq!(names.map(organisation), ["com.acme", "com.acme", "shop", ""]);
    }
}
