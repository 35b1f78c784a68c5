//! Reads `jcmd PID VM.class_hierarchy`, with or without `-i`.
//!
//! ```text
//! java.lang.Object/null
//! |--shop.Priced/0x00007f370815efa0 (intf)
//! |--shop.Book/0x00007f370815efa0
//! |  implements shop.Priced/0x00007f370815efa0 (declared intf)
//! ```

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
    /// The numbers of lines that are part of the tree, but torn.
    pub unreadable_lines: Vec<usize>,
}

impl ClassHierarchy {
    pub fn recognises(text: &str) -> bool {
        text.lines().any(|line| {
            line.trim() == ROOT || line.trim_start().strip_prefix("|--").and_then(class).is_some()
        })
    }

    /// Lines that are not part of a tree, such as prompts, are passed over.
    pub fn parse(text: &str) -> ClassHierarchy {
        let mut hierarchy = ClassHierarchy::default();
        let mut tree_start = 0;
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if line == ROOT {
                hierarchy.close_tree(tree_start);
                tree_start = hierarchy.classes.len();
            }
            // `Compiler.CodeHeap_Analytics` draws boxes around its titles.
            let is_in_box = line.len() > 1 && line.ends_with('|') && !line.ends_with("|  |");
            if line.starts_with('|')
                && !is_in_box
                && hierarchy.read_line(line.trim_start_matches(['|', ' ', '\t'])).is_none()
            {
                hierarchy.unreadable_lines.push(number);
                // The line may have been one of this class's interfaces, and the next ones are not.
                if let Some(last) = hierarchy.classes.last_mut() {
                    last.interfaces = None;
                }
            }
        }
        hierarchy.close_tree(tree_start);
        hierarchy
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
    fn close_tree(&mut self, start: usize) {
        let tree = &mut self.classes[start..];
        if tree.iter().all(|class| class.interfaces.as_ref().is_none_or(Vec::is_empty)) {
            tree.iter_mut().for_each(|class| class.interfaces = None);
        }
    }
}

fn class(text: &str) -> Option<DeclaredClass> {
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

    const TREE: &str = "4242:
java.lang.Object/null
|--p.Priced/0x00007f370815efa0 (intf)
|--p.Item/0x00007f370815efa0
|  |--p.Book/0x00007f370815efa0
|  |  implements p.Priced/0x00007f370815efa0 (declared intf)
|  |  implements java.io.Serializable/null (inherited intf)
|--p.C$$Lambda/0x0000000100061840/null
";

    fn summary(text: &str) -> Vec<String> {
        let describe =
            |class: &DeclaredClass| format!("{} {} {:?}", class.name, class.is_interface, class.interfaces);
        ClassHierarchy::parse(text).classes.iter().map(describe).collect()
    }

    #[test]
    fn reads_classes_with_their_interfaces() {
        let expected = [
            "p.Priced true Some([])",
            "p.Item false Some([])",
            r#"p.Book false Some(["p.Priced", "java.io.Serializable"])"#,
            "p.C$$Lambda/0x0000000100061840 false Some([])",
        ];
        assert_eq!(summary(TREE), expected);
        let as_saved =
            format!("PS C:\\> jcmd 4242 VM.class_hierarchy -i\n\n{TREE}$ ").replace('\n', " \r\n\r\n  ");
        assert!(ClassHierarchy::recognises(&as_saved));
        assert_eq!(summary(&as_saved), expected);
    }

    #[test]
    fn a_tree_printed_without_interfaces_says_nothing_about_them() {
        let bare: String = TREE
            .lines()
            .filter(|line| !line.contains("implements"))
            .map(|line| format!("{line}\n"))
            .collect();
        let both = ClassHierarchy::parse(&format!("{bare}{TREE}"));
        let listed: Vec<bool> = both.classes.iter().map(|class| class.interfaces.is_some()).collect();
        assert_eq!(listed, [false, false, false, false, true, true, true, true]);
    }

    #[test]
    fn a_torn_line_leaves_its_class_undecided() {
        let torn =
            TREE.replace("|--p.C$$Lambda/0x0000000100061840/null", "|  |  implements java.lang.Compar");
        let torn = ClassHierarchy::parse(&format!(
            "{torn}|--p.Toy/null\n|  implements p.Priced/null (declared intf)"
        ));
        assert_eq!(torn.unreadable_lines, [8]);
        assert_eq!(torn.classes[2].interfaces, None);
    }
}
