//! The part of JSON Schema that a derived schema uses to refuse a value.

use serde_json::Value;

pub fn allows(schema: &Value, value: &Value, root: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return *schema != false };
    keywords.iter().all(|(keyword, rule)| {
        let mut each = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter();
        let mut fields = value.as_object().into_iter().flatten();
        match keyword.as_str() {
            "$ref" => allows(root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value, root),
            "allOf" => each.all(|part| allows(part, value, root)),
            "anyOf" | "oneOf" => each.any(|part| allows(part, value, root)),
            "enum" => each.any(|allowed| allowed == value),
            "type" => each.any(|name| has_type(value, name.as_str().unwrap())),
            "minimum" => value.as_f64().is_none_or(|number| Some(number) >= rule.as_f64()),
            "items" => value.as_array().into_iter().flatten().all(|item| allows(rule, item, root)),
            "required" => {
                !value.is_object() || each.all(|name| value.get(name.as_str().unwrap()).is_some())
            }
            "properties" => fields.all(|(name, field)| allows(&rule[name], field, root)),
            "additionalProperties" => fields.all(|(name, field)| {
                !schema["properties"][name].is_null() || allows(rule, field, root)
            }),
            _ => true,
        }
    })
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
