//! Reads `jcmd PID VM.class_hierarchy`, with or without `-i`.
//!
//! ```text
//! java.lang.Object/null
//! |--shop.Priced/0x00007f370815efa0 (intf)
//! |--shop.Book/0x00007f370815efa0
//! |  implements shop.Priced/0x00007f370815efa0 (declared intf)
//! ```

use crate::printout::Line;

const ROOT: &str = "java.lang.Object/null";

#[derive(Debug, PartialEq, Eq)]
pub struct DeclaredClass {
    pub name: String,
    pub is_interface: bool,
    /// Inherited ones included. `None` if the command ran without `-i`, or the list is damaged.
    pub interfaces: Option<Vec<String>>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ClassHierarchy {
    pub classes: Vec<DeclaredClass>,
}

#[derive(Default)]
pub(crate) struct HierarchyReader {
    classes: Vec<DeclaredClass>,
    /// Where the last tree's classes start, once there is a tree.
    tree_start: Option<usize>,
}

impl HierarchyReader {
    pub(crate) fn read(&mut self, line: &str) -> Line {
        if line == ROOT {
            self.close_tree();
            self.tree_start = Some(self.classes.len());
            return Line::Read;
        }
        // `Compiler.CodeHeap_Analytics` draws boxes around its titles.
        let is_in_box = line.len() > 1 && line.ends_with('|') && !line.ends_with("|  |");
        if !line.starts_with('|') || is_in_box {
            Line::Foreign
        } else if self.read_line(line.trim_start_matches(['|', ' ', '\t'])).is_some() {
            self.tree_start.get_or_insert(0);
            Line::Read
        } else if self.tree_start.is_some() {
            // The line may have been one of this class's interfaces, and the next ones are not.
            self.classes.last_mut().into_iter().for_each(|last| last.interfaces = None);
            Line::Torn
        } else {
            Line::Foreign
        }
    }

    pub(crate) fn finish(mut self) -> Option<ClassHierarchy> {
        self.close_tree();
        self.tree_start.map(|_| ClassHierarchy { classes: self.classes })
    }

    fn read_line(&mut self, line: &str) -> Option<()> {
        if let Some(rest) = line.strip_prefix("implements ") {
            let interface = rest.strip_suffix("(declared intf)").or(rest.strip_suffix("(inherited intf)"))?;
            let name = without_loader(interface)?;
            self.classes.last_mut()?.interfaces.iter_mut().for_each(|all| all.push(name.into()));
        } else {
            self.classes.push(class(line.strip_prefix("--")?)?);
        }
        Some(())
    }

    /// A tree in which no class has an interface was printed without `-i`.
    fn close_tree(&mut self) {
        let tree = &mut self.classes[self.tree_start.unwrap_or(0)..];
        if tree.iter().all(|class| class.interfaces.as_ref().is_none_or(Vec::is_empty)) {
            tree.iter_mut().for_each(|class| class.interfaces = None);
        }
    }
}

fn class(text: &str) -> Option<DeclaredClass> {
    // An accessor that reflection made names its target.
    let text = text.split(" (invokes: ").next()?;
    let (text, is_interface) = text.strip_suffix("(intf)").map_or((text, false), |text| (text, true));
    Some(DeclaredClass { name: without_loader(text)?.into(), is_interface, interfaces: Some(Vec::new()) })
}

fn without_loader(text: &str) -> Option<&str> {
    let (name, loader) = text.trim().rsplit_once('/')?;
    let is_address = |digits: &str| {
        matches!(digits.len(), 8 | 16) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    (loader == "null" || loader.strip_prefix("0x").is_some_and(is_address)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Printout, PrintoutReader};

    const TREE: &str = "4242:
java.lang.Object/null
|--p.Priced/0x00007f370815efa0 (intf)
|--p.Item/0x00007f370815efa0
|  |--p.Book/0x00007f370815efa0
|  |  implements p.Priced/0x00007f370815efa0 (declared intf)
|  |  implements java.io.Serializable/null (inherited intf)
|--p.C$$Lambda/0x0000000100061840/null
|--r.Accessor1/0x00007fcfd8354420 (invokes: p/Book::<init> ()V)
";

    fn read(text: &str) -> Printout {
        let mut reader = PrintoutReader::default();
        text.lines().for_each(|line| reader.read(line));
        reader.finish()
    }

    fn summary(text: &str) -> Vec<String> {
        let describe =
            |class: &DeclaredClass| format!("{} {} {:?}", class.name, class.is_interface, class.interfaces);
        read(text).hierarchy.unwrap().classes.iter().map(describe).collect()
    }

    #[test]
    fn reads_classes_with_their_interfaces() {
        let expected = [
            "p.Priced true Some([])",
            "p.Item false Some([])",
            r#"p.Book false Some(["p.Priced", "java.io.Serializable"])"#,
            "p.C$$Lambda/0x0000000100061840 false Some([])",
            "r.Accessor1 false Some([])",
        ];
        assert_eq!(summary(TREE), expected);
        let as_saved =
            format!("PS C:\\> jcmd 4242 VM.class_hierarchy -i\n\n{TREE}$ ").replace('\n', " \r\n\r\n  ");
        assert_eq!(summary(&as_saved), expected);
    }

    #[test]
    fn a_tree_printed_without_interfaces_says_nothing_about_them() {
        let bare: String = TREE
            .lines()
            .filter(|line| !line.contains("implements"))
            .map(|line| format!("{line}\n"))
            .collect();
        let both = read(&format!("{bare}{TREE}")).hierarchy.unwrap();
        let listed: Vec<bool> = both.classes.iter().map(|class| class.interfaces.is_some()).collect();
        assert_eq!(listed, [[false; 5], [true; 5]].concat());
    }

    #[test]
    fn a_torn_line_leaves_its_class_undecided() {
        let torn =
            TREE.replace("|--p.C$$Lambda/0x0000000100061840/null", "|  |  implements java.lang.Compar");
        let torn = read(&format!("{torn}|--p.Toy/null\n|  implements p.Priced/null (declared intf)"));
        assert_eq!(torn.unreadable_lines, [8]);
        assert_eq!(torn.hierarchy.unwrap().classes[2].interfaces, None);
    }
}
