//! Every rule about names: JSON names, kinds, plurals, CEL, Kubernetes and Rust.

mod plural;
mod rust;

use crate::glue::template::DATA_PREFIX;
pub use plural::plural;
pub use rust::{Ident, distinct};

/// Kubernetes limits `<Kind>List` to 63 characters.
pub const MAX_KIND_LENGTH: usize = 59;

const UPPER_CASE_WORDS: &str = "acl adm ai alb ami amqp api apns ascii bgp ca cpu css db dhcp dicom dkim dns dnssec ebs ec2 efs \
    eip elb eof fhir fsx gcm gcp gid grpc guid hl7 hmac hsm html http https iam id ip iscsi json kms lb ml nat nfs php qps ram rds \
    rpc rtp saml sip sla slo smb sms smtp sql ssh ssl tcp tls ts ttl udp ui uid uri url utf8 uuid vm vpc vpn xml xmpp xsrf xss";
const MIXED_CASE_WORDS: &str =
    "CloudFormation GraphQL HAProxy IPSet IPv4 IPv6 MySQL NodeJS OpenID VoIP";
const CEL_RESERVED: &str = "true false null in as break const continue else for function if import let loop package namespace \
    return var void while";

/// upjet's JSON name, in which acronyms play no part: `checksum_crc32c` gives `checksumCrc32C`.
pub fn json_name(terraform_name: &str) -> String {
    let mut words = terraform_name.split('_').filter(|word| !word.is_empty());
    let Some(first) = words.next() else {
        return terraform_name.into();
    };
    let mut name = first.to_lowercase();
    words.for_each(|word| push_capitalised(&mut name, word));
    name
}

/// upjet's kind for some Terraform words: `vpc`, `endpoint` gives `VPCEndpoint`.
pub fn kind_name(words: &[&str]) -> String {
    let mut name = String::new();
    for word in words {
        match MIXED_CASE_WORDS
            .split(' ')
            .find(|mixed| mixed.eq_ignore_ascii_case(word))
        {
            Some(mixed) => name.push_str(mixed),
            None if UPPER_CASE_WORDS.split(' ').any(|upper| upper == *word) => {
                name.push_str(&word.to_uppercase())
            }
            None => push_capitalised(&mut name, word),
        }
    }
    name
}

/// The words of a type after the provider's prefix.
pub fn words(terraform_type: &str) -> Vec<&str> {
    let own = terraform_type.strip_prefix(DATA_PREFIX);
    let all = Vec::from_iter(
        own.unwrap_or(terraform_type)
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty()),
    );
    match all.as_slice() {
        [] => vec!["resource"],
        [_] => all,
        [_, rest @ ..] => rest.to_vec(),
    }
}

fn push_capitalised(name: &mut String, word: &str) {
    let mut capital = true;
    for c in word.chars() {
        name.push(if capital { c.to_ascii_uppercase() } else { c });
        capital = c.is_ascii_digit();
    }
}

/// A property as a CEL rule must write it, if a rule can reach it at all.
pub fn cel_name(json_name: &str) -> Option<String> {
    if CEL_RESERVED.split(' ').any(|word| word == json_name) {
        return Some(format!("__{json_name}__"));
    }
    let is_reachable = json_name.starts_with(|c: char| !c.is_ascii_digit())
        && json_name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-/".contains(c));
    let escapes = [
        ("__", "__underscores__"),
        (".", "__dot__"),
        ("-", "__dash__"),
        ("/", "__slash__"),
    ];
    is_reachable.then(|| {
        escapes
            .iter()
            .fold(json_name.to_owned(), |name, (from, to)| {
                name.replace(from, to)
            })
    })
}

/// A DNS-1035 label, as plurals, versions and categories must be. Such a name is a safe file name.
pub fn is_label(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.len() <= 63 && is_dns_part(name)
}

/// A DNS subdomain with at least one dot, as a group must be.
pub fn is_group(name: &str) -> bool {
    name.contains('.') && is_subdomain(name)
}

pub fn is_subdomain(name: &str) -> bool {
    name.len() <= 253 && name.split('.').all(is_dns_part)
}

/// The key of a label or an annotation, or a finalizer: a name after an optional DNS prefix.
pub fn is_qualified_name(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').unwrap_or(("any", text));
    is_subdomain(prefix) && !name.is_empty() && is_label_value(name)
}

pub fn is_label_value(text: &str) -> bool {
    let is_inner = |c: char| "-_.".contains(c);
    text.len() <= 63
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || is_inner(c))
        && !text.starts_with(is_inner)
        && !text.ends_with(is_inner)
}

/// A group that only the Kubernetes project may use without saying that it is unapproved.
pub fn is_protected_group(name: &str) -> bool {
    ["k8s.io", "kubernetes.io"]
        .iter()
        .any(|domain| name == *domain || name.ends_with(&format!(".{domain}")))
}

fn is_dns_part(part: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    !part.is_empty()
        && part.chars().all(is_allowed)
        && !part.starts_with('-')
        && !part.ends_with('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_names_ignore_acronyms() {
        let names = [
            "role_arn",
            "type_version_id",
            "ipv6_cidr_block",
            "checksum_crc32c",
            "m2ts_settings",
            "ssl_ca_cert",
            "_",
        ];
        assert_eq!(
            names.map(json_name),
            [
                "roleArn",
                "typeVersionId",
                "ipv6CidrBlock",
                "checksumCrc32C",
                "m2tsSettings",
                "sslCaCert",
                "_"
            ]
        );
    }

    #[test]
    fn kinds_use_acronyms() {
        assert_eq!(
            kind_name(&["vpc", "ipv6", "dns", "subnet", "ids"]),
            "VPCIPv6DNSSubnetIds"
        );
    }

    #[test]
    fn cel_names_are_escaped() {
        let escaped = ["namespace", "a-b.c/d__e", "3d", "a b", ""].map(cel_name);
        let expected = [
            Some("__namespace__"),
            Some("a__dash__b__dot__c__slash__d__underscores__e"),
            None,
            None,
            None,
        ];
        assert_eq!(escaped, expected.map(|name| name.map(String::from)));
    }
}
