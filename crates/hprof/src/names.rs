//! Turns the VM's spellings into those of Java source.

use std::borrow::Cow;

/// Decodes modified UTF-8. Writers other than the VM use the plain kind, which passes through.
pub fn decode_symbol(bytes: &[u8]) -> Cow<'_, str> {
    cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes))
}

/// `[[Ljava/util/Map$Entry;` becomes `java.util.Map$Entry[][]`. A name in source form stays as it is.
pub fn source_name(vm_name: &str) -> String {
    let element = vm_name.trim_start_matches('[');
    let dimensions = vm_name.len() - element.len();
    let element = match element {
        _ if dimensions == 0 => element,
        "Z" => "boolean",
        "C" => "char",
        "F" => "float",
        "D" => "double",
        "B" => "byte",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        _ => element.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(element),
    };
    // A hidden class's suffix follows a `+` in a dump, and a `/` everywhere else.
    element.replace("/0x", "+0x").replace('/', ".") + &"[]".repeat(dimensions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_names_as_in_source() {
        for (vm, source) in [
            ("java/lang/String", "java.lang.String"),
            ("[B", "byte[]"),
            ("B", "B"),
            ("[LB;", "B[]"),
            ("[[Ljava/util/Map$Entry;", "java.util.Map$Entry[][]"),
            ("p.C[][]", "p.C[][]"),
            ("p/C$$Lambda+0x0001", "p.C$$Lambda+0x0001"),
            ("p.C$$Lambda/0x0001", "p.C$$Lambda+0x0001"),
        ] {
            assert_eq!(source_name(vm), source);
        }
    }

    #[test]
    fn decodes_surrogate_pairs_and_nul() {
        assert_eq!(decode_symbol(b"Box\xED\xA0\xB5\xED\xB2\xB3\xC0\x80"), "Box𝒳\0");
    }
}
