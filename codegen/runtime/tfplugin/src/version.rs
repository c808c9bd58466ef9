//! Providers' versions, and Terraform's constraints on them.

/// What versions sort by. Any release comes after every pre-release, as those are picked only
/// when they are named.
pub fn precedence(version: &str) -> (bool, [u64; 3]) {
    (!version.contains('-'), numbers(version))
}

/// Whether `version` meets a constraint such as `6.34.0`, `~> 6.0` or `>= 5, != 5.2.0`.
pub fn allows(constraint: &str, version: &str) -> bool {
    constraint.split(',').all(|condition| {
        let condition = condition.trim();
        let bound = condition.trim_start_matches(['=', '!', '<', '>', '~', ' ', 'v']);
        let operator = condition[..condition.len() - bound.len()].trim_end_matches([' ', 'v']);
        if version.contains('-') || bound.contains('-') || !bound.starts_with(char::is_numeric) {
            return matches!(operator, "" | "=") && bound == version;
        }
        let (own, limit) = (numbers(version), numbers(bound));
        match operator {
            "" | "=" => own == limit,
            "!=" => own != limit,
            "<" => own < limit,
            "<=" => own <= limit,
            ">" => own > limit,
            ">=" => own >= limit,
            "~>" => {
                let fixed = bound.matches('.').count().clamp(1, 2);
                own >= limit && own[..fixed] == limit[..fixed]
            }
            _ => false,
        }
    })
}

fn numbers(version: &str) -> [u64; 3] {
    let mut parts = version
        .split(['.', '-', '+'])
        .map_while(|part| part.parse().ok());
    [(); 3].map(|()| parts.next().unwrap_or(0))
}
