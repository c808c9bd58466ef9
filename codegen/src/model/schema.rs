//! A structural OpenAPI schema. Both the CRD and the Rust types are made from it.

use std::collections::HashSet;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::string_enum::string_enum;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// `None` admits any JSON.
    pub json_type: Option<JsonType>,
    pub description: Option<Arc<str>>,
    /// Sorted by name, and shared between the copies of a schema.
    pub properties: Option<Arc<Vec<Property>>>,
    pub items: Option<Box<Schema>>,
    /// `additionalProperties`, where that is a schema.
    pub values: Option<Box<Schema>>,
    /// Everything else, sorted.
    pub keywords: Vec<(Keyword, Value)>,
    /// The type in the support crate that stands for this schema.
    pub support_type: Option<SupportType>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub schema: Schema,
    /// The resource cannot be created without it, although the `required` list may not say so.
    pub needed: bool,
}

string_enum!(JsonType {
    String = "string",
    Integer = "integer",
    Number = "number",
    Boolean = "boolean",
    Array = "array",
    Object = "object",
});

string_enum!(
    /// The keywords of a CRD's schema, in the order in which they are written.
    Keyword {
        Title = "title",
        Format = "format",
        Nullable = "nullable",
        Default = "default",
        Enum = "enum",
        Pattern = "pattern",
        Minimum = "minimum",
        ExclusiveMinimum = "exclusiveMinimum",
        Maximum = "maximum",
        ExclusiveMaximum = "exclusiveMaximum",
        MultipleOf = "multipleOf",
        MinLength = "minLength",
        MaxLength = "maxLength",
        MinItems = "minItems",
        MaxItems = "maxItems",
        UniqueItems = "uniqueItems",
        MinProperties = "minProperties",
        MaxProperties = "maxProperties",
        Required = "required",
        AdditionalProperties = "additionalProperties",
        AllOf = "allOf",
        AnyOf = "anyOf",
        OneOf = "oneOf",
        Not = "not",
        Example = "example",
        ExternalDocs = "externalDocs",
        EmbeddedResource = "x-kubernetes-embedded-resource",
        IntOrString = "x-kubernetes-int-or-string",
        ListType = "x-kubernetes-list-type",
        ListMapKeys = "x-kubernetes-list-map-keys",
        MapType = "x-kubernetes-map-type",
        PreserveUnknownFields = "x-kubernetes-preserve-unknown-fields",
        Validations = "x-kubernetes-validations",
    }
);

string_enum!(
    /// The types that generated code takes from the support crate, by their names there.
    SupportType {
        Base64 = "Base64",
        ChangePolicy = "ChangePolicy",
        Condition = "Condition",
        DateTime = "DateTime",
        DeletionPolicy = "DeletionPolicy",
        IntOrString = "IntOrString",
        Json = "Json",
        LabelSelector = "LabelSelector",
        ManagementPolicy = "ManagementPolicy",
        MetaCondition = "MetaCondition",
        Number = "Number",
        ObjectMeta = "ObjectMeta",
        Plan = "Plan",
        ProviderConfigReference = "ProviderConfigReference",
        Quantity = "Quantity",
        Reference = "Reference",
        SecretKeySelector = "SecretKeySelector",
        SecretReference = "SecretReference",
        Selector = "Selector",
    }
);

impl Keyword {
    /// The keywords whose values are further schemas that a value is checked against.
    pub const JUNCTORS: [Self; 4] = [Self::AllOf, Self::AnyOf, Self::OneOf, Self::Not];
}

impl Schema {
    /// Reads a schema keyword for keyword, and lets `finish` add to each node, innermost first.
    /// What is no keyword is passed over.
    pub fn from_json(json: &Value, finish: fn(&mut Self)) -> Self {
        let mut schema = Self::default();
        for (key, value) in json.as_object().into_iter().flatten() {
            let inner = || Some(Box::new(Self::from_json(value, finish)));
            match (key.as_str(), value) {
                (_, Value::Null) => {}
                ("type", Value::String(name)) => schema.json_type = JsonType::parse(name),
                ("description", Value::String(text)) => {
                    schema.description = Some(text.as_str().into())
                }
                ("items", _) => schema.items = inner(),
                ("additionalProperties", Value::Object(_)) => schema.values = inner(),
                ("properties", Value::Object(members)) => {
                    let property = |(name, json)| Self::from_json(json, finish).named(name);
                    schema.properties = Self::object(members.iter().map(property)).properties;
                }
                _ => {
                    if let Some(keyword) = Keyword::parse(key) {
                        schema.set(keyword, value.clone());
                    }
                }
            }
        }
        finish(&mut schema);
        schema
    }

    /// The schemas in the value of a junctor. `not` has one.
    pub fn branches_in(value: &Value) -> Vec<Self> {
        let read = |branch| Self::from_json(branch, |_| {});
        match value {
            Value::Null => Vec::new(),
            Value::Array(branches) => branches.iter().map(read).collect(),
            _ => vec![read(value)],
        }
    }

    pub fn branches(&self, junctor: Keyword) -> Vec<Self> {
        Self::branches_in(self.get(junctor))
    }

    pub fn of(json_type: JsonType) -> Self {
        Self {
            json_type: Some(json_type),
            ..Self::default()
        }
    }

    pub fn any() -> Self {
        Self::default().with(Keyword::PreserveUnknownFields, true)
    }

    pub fn list(items: Self) -> Self {
        Self {
            items: Some(Box::new(items)),
            ..Self::of(JsonType::Array)
        }
    }

    pub fn map(values: Self) -> Self {
        Self {
            values: Some(Box::new(values)),
            ..Self::of(JsonType::Object)
        }
    }

    pub fn object(properties: impl IntoIterator<Item = Property>) -> Self {
        let mut properties = Vec::from_iter(properties);
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            properties: Some(Arc::new(properties)),
            ..Self::of(JsonType::Object)
        }
    }

    #[must_use]
    pub fn described(self, description: impl Into<Arc<str>>) -> Self {
        Self {
            description: Some(description.into()),
            ..self
        }
    }

    #[must_use]
    pub fn with(mut self, keyword: Keyword, value: impl Into<Value>) -> Self {
        self.set(keyword, value);
        self
    }

    pub fn named(self, name: impl Into<String>) -> Property {
        Property {
            name: name.into(),
            schema: self,
            needed: false,
        }
    }

    pub fn set(&mut self, keyword: Keyword, value: impl Into<Value>) {
        match self
            .keywords
            .binary_search_by_key(&keyword, |(keyword, _)| *keyword)
        {
            Ok(index) => self.keywords[index].1 = value.into(),
            Err(index) => self.keywords.insert(index, (keyword, value.into())),
        }
    }

    pub fn remove(&mut self, keyword: Keyword) {
        self.keywords.retain(|(own, _)| *own != keyword);
    }

    /// Null if the schema lacks the keyword.
    pub fn get(&self, keyword: Keyword) -> &Value {
        self.keywords
            .iter()
            .find(|(own, _)| *own == keyword)
            .map_or(&Value::Null, |(_, value)| value)
    }

    pub fn has(&self, keyword: Keyword) -> bool {
        !self.get(keyword).is_null()
    }

    /// Whether the server sees the keyword. To it, `false` and what is empty are mostly unset.
    pub fn states(&self, keyword: Keyword) -> bool {
        use Keyword::{AdditionalProperties, Default, ListType, MapType, PreserveUnknownFields};
        match self.get(keyword) {
            Value::Null => false,
            _ if [
                AdditionalProperties,
                Default,
                ListType,
                MapType,
                PreserveUnknownFields,
            ]
            .contains(&keyword) =>
            {
                true
            }
            Value::Bool(flag) => *flag,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Number(_) | Value::Object(_) => true,
        }
    }

    /// The schemas of the properties, the items and the values.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let properties = self.properties().iter().map(|property| &property.schema);
        properties
            .chain(self.items.as_deref())
            .chain(self.values.as_deref())
    }

    pub fn is(&self, keyword: Keyword) -> bool {
        *self.get(keyword) == true
    }

    /// The elements of a keyword whose value is a list.
    pub fn list_of(&self, keyword: Keyword) -> &[Value] {
        self.get(keyword).as_array().map_or(&[], Vec::as_slice)
    }

    pub fn properties(&self) -> &[Property] {
        self.properties.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn property(&self, name: &str) -> Option<&Self> {
        let properties = self.properties();
        properties
            .binary_search_by(|property| property.name.as_str().cmp(name))
            .ok()
            .map(|index| &properties[index].schema)
    }

    pub fn property_mut(&mut self, name: &str) -> Option<&mut Self> {
        let properties = Arc::make_mut(self.properties.as_mut()?);
        let index = properties.binary_search_by(|property| property.name.as_str().cmp(name));
        Some(&mut properties[index.ok()?].schema)
    }

    pub fn add(&mut self, property: Property) {
        let properties = Arc::make_mut(self.properties.get_or_insert_default());
        let index = properties.partition_point(|own| own.name < property.name);
        properties.insert(index, property);
    }

    pub fn required_names(&self) -> HashSet<&str> {
        self.list_of(Keyword::Required)
            .iter()
            .filter_map(Value::as_str)
            .collect()
    }

    pub fn requires(&self, name: &str) -> bool {
        self.list_of(Keyword::Required)
            .iter()
            .any(|required| required == name)
    }

    /// Kubernetes drops an empty list, so that leaves the keyword unset.
    pub fn set_list(&mut self, keyword: Keyword, values: Vec<impl Into<Value>>) {
        if values.is_empty() {
            self.remove(keyword);
        } else {
            self.set(keyword, values);
        }
    }

    /// The schema inside all lists and maps.
    pub fn element(&self) -> &Self {
        self.items
            .as_deref()
            .or(self.values.as_deref())
            .map_or(self, Self::element)
    }

    pub fn element_mut(&mut self) -> &mut Self {
        match self {
            Self {
                items: Some(inner), ..
            }
            | Self {
                values: Some(inner),
                ..
            } => inner.element_mut(),
            _ => self,
        }
    }

    /// Whether the server keeps members that the schema does not name.
    pub fn keeps_unknown(&self) -> bool {
        [
            Keyword::PreserveUnknownFields,
            Keyword::EmbeddedResource,
            Keyword::AdditionalProperties,
        ]
        .iter()
        .any(|keyword| self.is(*keyword))
    }

    /// The type in a few words, such as `list of string`.
    pub fn type_label(&self) -> String {
        match (self.json_type, &self.items, &self.values, self.support_type) {
            (_, Some(items), ..) => format!("list of {}", items.type_label()),
            (_, _, Some(values), _) => format!("map of {}", values.type_label()),
            (Some(JsonType::Object), .., Some(shared)) => shared.as_str().into(),
            (Some(json_type), ..) => json_type.as_str().into(),
            (None, ..) if self.is(Keyword::IntOrString) => "integer or string".into(),
            (None, ..) => "any".into(),
        }
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some(description) = &self.description {
            map.serialize_entry("description", description)?;
        }
        if let Some(json_type) = self.json_type {
            map.serialize_entry("type", json_type.as_str())?;
        }
        for (keyword, value) in &self.keywords {
            map.serialize_entry(keyword.as_str(), value)?;
        }
        if let Some(items) = &self.items {
            map.serialize_entry("items", items)?;
        }
        if let Some(values) = &self.values {
            map.serialize_entry("additionalProperties", values)?;
        }
        // The server drops `properties: {}`, so each `kubectl apply` would send it again.
        if !self.properties().is_empty() {
            map.serialize_entry("properties", &Properties(self.properties()))?;
        }
        map.end()
    }
}

struct Properties<'a>(&'a [Property]);

impl Serialize for Properties<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|property| (&property.name, &property.schema)),
        )
    }
}

/// `1` is `1.0`, but two large integers that round to one float still differ.
pub fn is_same_value(a: &Value, b: &Value) -> bool {
    a == b || (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64()
}
