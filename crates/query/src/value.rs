//! What an expression gives, and how such values compare and combine.

use std::cmp::Ordering;
use std::sync::Arc;

use hg_graph::push;
use hg_heap::{Index, ObjectId};
use xxhash_rust::xxh3::xxh3_128_with_seed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Null,
    Boolean(bool),
    Integer(i64),
    /// An integer that is shown in hexadecimal.
    Address(u64),
    /// An integer that is an object's number, as MAT's `@objectId` is.
    Id(ObjectId),
    Float(f64),
    Char(u16),
    Text(Arc<str>),
    Object(ObjectId),
    /// Of objects only, which takes a sixth of the room of `Values`.
    List(Arc<[ObjectId]>),
    Values(Arc<[Value]>),
    /// Named values: a row of a subquery, a field, or an entry that has no object of its own.
    Record(Arc<[(Arc<str>, Value)]>),
}

/// An expression's value for each row or group.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Series {
    pub(crate) values: Vec<Value>,
    /// They were worked out from what a string, a box or an array holds, and so may give that away.
    pub(crate) is_secret: bool,
}

/// As [`Value::fingerprint`] has it for a text.
pub(crate) fn text_fingerprint(text: &str) -> u128 {
    xxh3_128_with_seed(text.as_bytes(), 0)
}

/// The fingerprint of a value together with those `before` it.
pub(crate) fn chained(before: u128, own: u128) -> u128 {
    xxh3_128_with_seed([before.to_le_bytes(), own.to_le_bytes()].as_flattened(), 0)
}

impl Value {
    pub(crate) fn of(index: &Index, value: hg_hprof::Value) -> Value {
        match value {
            hg_hprof::Value::Reference(id) => index.find(id).into(),
            hg_hprof::Value::Boolean(flag) => Value::Boolean(flag),
            hg_hprof::Value::Char(unit) => Value::Char(unit),
            // Widened through its decimal digits, so that 0.1f equals the literal 0.1.
            hg_hprof::Value::Float(number) => {
                Value::Float(number.to_string().parse().unwrap_or(number.into()))
            }
            hg_hprof::Value::Double(number) => Value::Float(number),
            hg_hprof::Value::Integer(number) => Value::Integer(number),
        }
    }

    pub(crate) fn text(text: impl AsRef<str>) -> Value {
        Value::Text(text.as_ref().into())
    }

    pub(crate) fn object(&self) -> Option<ObjectId> {
        if let Value::Object(object) = *self { Some(object) } else { None }
    }

    /// As [`Self::object`], and also for its id or its address.
    pub(crate) fn referent(&self, index: &Index) -> Option<ObjectId> {
        match *self {
            Value::Object(object) | Value::Id(object) => Some(object),
            Value::Address(address) => index.find(hg_hprof::Id(address)),
            _ => None,
        }
    }

    pub(crate) fn count(count: impl TryInto<i64>) -> Value {
        Value::Integer(count.try_into().unwrap_or(i64::MAX))
    }

    pub(crate) fn record<const N: usize>(parts: [(&str, Value); N]) -> Value {
        Value::Record(parts.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    pub(crate) fn part(&self, name: &str) -> Option<&Value> {
        let Value::Record(parts) = self else { return None };
        parts.iter().find(|part| &*part.0 == name).map(|part| &part.1)
    }

    /// `None` if the items would take more bytes than there is `room` for. That shrinks by what they take.
    pub(crate) fn list(mut items: impl Iterator<Item = Value>, room: &mut usize) -> Option<Value> {
        let mut take = |bytes: usize| room.checked_sub(bytes).map(|left| *room = left);
        let mut objects = Vec::new();
        while let Some(item) = items.next() {
            if let Value::Object(object) = item {
                take(size_of::<ObjectId>())?;
                push(&mut objects, object).ok()?;
                continue;
            }
            let mut values = Vec::new();
            for value in objects.into_iter().map(Value::Object).chain([item]).chain(items) {
                take(value.bytes())?;
                push(&mut values, value).ok()?;
            }
            return Some(Value::Values(values.into()));
        }
        Some(Value::List(objects.into()))
    }

    /// About how much room it takes. Lists within it may be shared, and so count for nothing.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Value>()
            + match self {
                Value::Text(text) => text.len(),
                Value::Record(parts) => parts.iter().map(|part| size_of::<Arc<str>>() + part.1.bytes()).sum(),
                _ => 0,
            }
    }

    /// `None` unless it is a list.
    pub(crate) fn length(&self) -> Option<usize> {
        match self {
            Value::List(objects) => Some(objects.len()),
            Value::Values(values) => Some(values.len()),
            _ => None,
        }
    }

    pub(crate) fn item(&self, place: usize) -> Option<Value> {
        match self {
            Value::List(objects) => objects.get(place).copied().map(Value::Object),
            Value::Values(values) => values.get(place).cloned(),
            _ => None,
        }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Value> {
        (0..).map_while(|place| self.item(place))
    }

    /// A list's items, or else the value itself.
    pub(crate) fn spread(&self) -> impl Iterator<Item = Value> {
        self.items().chain(self.length().is_none().then(|| self.clone()))
    }

    /// Whether it is a number, a boolean or a text.
    pub(crate) fn is_plain(&self) -> bool {
        !matches!(self, Value::Null | Value::Object(_) | Value::List(_) | Value::Values(_) | Value::Record(_))
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        match *self {
            Value::Integer(number) => Some(number),
            Value::Address(address) => Some(address as i64),
            Value::Id(object) => Some(object.0.into()),
            Value::Char(unit) => Some(unit.into()),
            _ => None,
        }
    }

    pub(crate) fn float(&self) -> Option<f64> {
        if let Value::Float(number) = *self {
            Some(number)
        } else {
            self.integer().map(|number| number as f64)
        }
    }

    /// The value as text. `None` for null, and for objects and lists, whose text must be read from the file.
    pub(crate) fn plain_text(&self) -> Option<Arc<str>> {
        Some(match self {
            Value::Text(text) => return Some(text.clone()),
            Value::Boolean(flag) => flag.to_string().into(),
            Value::Integer(number) => number.to_string().into(),
            Value::Address(address) => format!("{address:#x}").into(),
            Value::Float(number) => format!("{number:?}").into(),
            Value::Char(unit) => String::from_utf16_lossy(&[*unit]).into(),
            Value::Id(object) => object.0.to_string().into(),
            Value::Null | Value::Object(_) | Value::List(_) | Value::Values(_) | Value::Record(_) => {
                return None;
            }
        })
    }

    /// As in MAT, anything but null, false, 0 and an empty text or list.
    pub(crate) fn is_true(&self) -> bool {
        match self {
            Value::Null => false,
            Value::Boolean(flag) => *flag,
            Value::Text(text) => !text.is_empty(),
            Value::List(_) | Value::Values(_) => self.length() > Some(0),
            other => other.float() != Some(0.0),
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Boolean(_) => "a boolean",
            Value::Integer(_) | Value::Address(_) | Value::Id(_) | Value::Float(_) | Value::Char(_) => {
                "a number"
            }
            Value::Text(_) => "a text",
            Value::Object(_) => "an object",
            Value::List(_) | Value::Values(_) => "a list",
            Value::Record(_) => "a row",
        }
    }

    /// `None` for values of different kinds, and for NaN.
    pub(crate) fn compare(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Null, Value::Null) => Some(Ordering::Equal),
            (Value::Boolean(a), Value::Boolean(b)) => Some(a.cmp(b)),
            (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
            (Value::Text(_), Value::Char(_)) | (Value::Char(_), Value::Text(_)) => {
                Some(self.plain_text().cmp(&other.plain_text()))
            }
            (Value::Object(a), Value::Object(b)) => Some(a.cmp(b)),
            (Value::List(_) | Value::Values(_), Value::List(_) | Value::Values(_)) => {
                let first_difference =
                    || self.items().zip(other.items()).map(|(a, b)| a.order(&b)).find(|order| order.is_ne());
                Some(
                    self.length()
                        .cmp(&other.length())
                        .then_with(|| first_difference().unwrap_or(Ordering::Equal)),
                )
            }
            (Value::Record(a), Value::Record(b)) => {
                let orders = a.iter().zip(b.iter()).map(|(a, b)| a.1.order(&b.1));
                Some(orders.fold(a.len().cmp(&b.len()), Ordering::then))
            }
            _ => match self.integer().zip(other.integer()) {
                Some((a, b)) => Some(a.cmp(&b)),
                None => self.float()?.partial_cmp(&other.float()?),
            },
        }
    }

    /// A total order, in which null comes first and NaN after the other numbers.
    pub(crate) fn order(&self, other: &Value) -> Ordering {
        let rank =
            |value: &Value| (*value != Value::Null, value.kind(), value.float().is_some_and(f64::is_nan));
        let number =
            |value: &Value| value.float().map(|float| (float + 0.0, value.integer().unwrap_or(float as i64)));
        rank(self).cmp(&rank(other)).then_with(|| match number(self).zip(number(other)) {
            Some((a, b)) => a.partial_cmp(&b).unwrap_or(Ordering::Equal),
            None => self.compare(other).unwrap_or(Ordering::Equal),
        })
    }

    /// 128 bits that equal values share, for `GROUP BY`, `DISTINCT` and `IN`. An object equals only itself.
    pub(crate) fn fingerprint(&self) -> u128 {
        match self {
            Value::Null => 0,
            Value::Boolean(flag) => 1 + u128::from(*flag),
            Value::Text(text) => text_fingerprint(text),
            Value::Object(object) | Value::Id(object) => 1 << 64 | u128::from(object.0),
            Value::List(_) | Value::Values(_) => self.items().map(|item| item.fingerprint()).fold(3, chained),
            Value::Record(parts) => parts.iter().map(|part| part.1.fingerprint()).fold(4, chained),
            Value::Float(number) if *number != *number as i64 as f64 => {
                2 << 64 | u128::from(number.to_bits())
            }
            Value::Float(number) => 3 << 64 | u128::from(*number as i64 as u64),
            other => 3 << 64 | u128::from(other.integer().unwrap_or(0) as u64),
        }
    }

    /// `None` unless both are numbers. A result too large for an integer is a float, as every quotient is.
    pub(crate) fn combine(&self, operator: Arithmetic, other: &Value) -> Option<Value> {
        let exact = self.integer().zip(other.integer()).and_then(|(a, b)| match operator {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Divide => None,
        });
        let (a, b) = self.float().zip(other.float())?;
        Some(exact.map(Value::Integer).unwrap_or(Value::Float(match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
        })))
    }
}

impl From<Option<ObjectId>> for Value {
    fn from(object: Option<ObjectId>) -> Value {
        object.map_or(Value::Null, Value::Object)
    }
}
