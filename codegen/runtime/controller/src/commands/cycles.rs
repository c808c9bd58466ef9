//! References must not go round in a circle: objects would wait for each other, and Terraform
//! would refuse the configuration.

use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    UnderWay,
    Done,
}

/// Edges without which the rest has no cycle. `targets` has, for each node, those that it refers to.
pub fn closing_edges(targets: &[Vec<usize>]) -> HashSet<(usize, usize)> {
    let (mut visits, mut closing) = (vec![Visit::NotYet; targets.len()], HashSet::new());
    for root in 0..targets.len() {
        // A chain may be thousands long, which is too deep for recursion.
        let mut path = Vec::new();
        if visits[root] == Visit::NotYet {
            path.push((root, targets[root].iter()));
        }
        while let Some((node, rest)) = path.last_mut() {
            visits[*node] = Visit::UnderWay;
            match rest.next().map(|next| (*next, visits[*next])) {
                Some((next, Visit::NotYet)) => path.push((next, targets[next].iter())),
                Some((next, Visit::UnderWay)) => _ = closing.insert((*node, next)),
                Some((_, Visit::Done)) => {}
                None => {
                    visits[*node] = Visit::Done;
                    path.pop();
                }
            }
        }
    }
    closing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(targets: &[Vec<usize>], from: usize, to: usize) -> bool {
        let mut seen = HashSet::from([from]);
        for _ in targets {
            seen.extend(seen.clone().iter().flat_map(|it| &targets[*it]));
        }
        seen.contains(&to)
    }

    #[test]
    fn only_edges_of_cycles_go_and_no_cycle_stays() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let all: Vec<Vec<usize>> = (0..8)
                .map(|_| (0..rng.usize(..3)).map(|_| rng.usize(..8)).collect())
                .collect();
            let (closing, mut kept) = (closing_edges(&all), all.clone());
            for (from, to) in closing {
                assert!(reaches(&all, to, from), "seed {seed}");
                kept[from].retain(|it| *it != to);
            }
            for (from, targets) in kept.iter().enumerate() {
                assert!(
                    targets.iter().all(|to| !reaches(&kept, *to, from)),
                    "seed {seed}"
                );
            }
        }
    }
}
