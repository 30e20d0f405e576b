"""The sampler again, in plain NumPy and SciPy. It uses random numbers in the same order as the kernels."""

import numpy as np
from scipy import special, stats

from ojskill.model.fixed.specification import Family

TAIL = stats.lomax(1 / 2, scale=1 / 3)


def skill(exchange_rate, users):
    try_logit, output = users
    return output - exchange_rate * special.log_expit(try_logit)


def log_likelihood(target, shared, skill, try_logit):
    advantage = np.exp(shared[4]) * (skill - target.labels[:, None])
    log_chance = special.log_ndtr if target.probit else special.log_expit
    log_try, log_skip = special.log_expit(try_logit), special.log_expit(-try_logit)
    log_unsolved = np.logaddexp(log_skip, log_try + log_chance(-advantage))
    unsolved = target.problems[:, None] - target.solved
    return (target.solved * (log_try + log_chance(advantage)) + unsolved * log_unsolved).sum(axis=0)


def log_population(target, shared, skill, try_logit):
    alpha, beta, _, scale, _ = np.exp(shared)
    family = stats.norm if target.normal_skills else stats.cauchy
    of_try = alpha * special.log_expit(try_logit) + beta * special.log_expit(-try_logit)
    return family.logpdf(skill, shared[2], scale) - family.logpdf(0) + of_try - special.betaln(alpha, beta)


def log_prior(priors, shared):
    total = 0
    for which, ((family, centre, width), value) in enumerate(zip(priors, shared, strict=True)):
        if family == Family.NORMAL:
            total += stats.norm.logpdf(value, centre if which == 2 else np.log(centre), width)
        elif family == Family.CAUCHY and which == 2:
            total += stats.cauchy.logpdf(value, centre, width)
        elif family == Family.CAUCHY:
            total += stats.cauchy.logpdf(np.exp(value), centre, width) + value
    return total


def draw_between(knots, uniform):
    chosen, share = divmod(uniform * (len(knots) - 1), 1)
    low, high = knots[int(chosen)], knots[int(chosen) + 1]
    if chosen == 0:
        return high - (high - low) * TAIL.ppf(share)
    return low + (high - low) * (TAIL.ppf(share) if chosen == len(knots) - 2 else share)


def locate_between(knots, value):
    """The bin, and the density given that bin."""
    chosen = np.searchsorted(knots[1:-1], value, side="right")
    beyond = max(knots[1] - value, value - knots[-2], 0)
    width = knots[chosen + 1] - knots[chosen]
    return chosen, (TAIL.pdf(beyond / width) if beyond else 1) / width


def step_size(rng):
    return 0.03 * 100 ** rng.random()


class Chain:
    def __init__(self, target, proposals, shared, users, rng):
        self.target, self.proposals, self.rng = target, proposals, rng
        self.shared, self.users = shared.copy(), users[:2].copy()
        self.output_knots = proposals.output_knots.reshape(users.shape[1], -1, proposals.output_knots.shape[1])

    def sweep(self, walking, sliding):
        trial, gain = self.propose_steps() if walking else self.propose_fresh()
        gain += self.of_users(self.shared, trial) - self.of_users(self.shared, self.users)
        self.users = np.where(np.log1p(-self.rng.random(len(gain))) < gain, trial, self.users)
        for which in np.flatnonzero(self.target.priors[:4, 0] != Family.FIXED):
            self.consider(*self.propose_population(which, walking))
        self.consider(*(self.propose_slide() if sliding else self.propose_together(walking)))

    def propose_together(self, walking):
        moved, gain = self.propose_shared(walking)
        shift, stretch = np.einsum("ckpu,p->kcu", self.proposals.flow, moved - self.shared)
        return moved, (self.users + shift / 2) * np.exp(stretch) + shift / 2, gain + stretch.sum()

    def propose_slide(self):
        target, exchange_rate = self.target, self.proposals.exchange_rate
        shift, old_skill = step_size(self.rng) * self.rng.normal(), skill(exchange_rate, self.users)
        chance = special.ndtr if target.probit else special.expit
        before, after = (
            chance(np.exp(self.shared[4]) * (level[:, None] - target.labels)) @ target.problems
            for level in (old_skill, old_skill + shift)
        )
        try_rate = special.expit(self.users[0]) * before / after
        if try_rate.max() >= 1:
            return self.shared, self.users, -np.inf
        trial = np.array([special.logit(try_rate), old_skill + shift + exchange_rate * np.log(try_rate)])
        gain = np.sum(special.log_expit(-self.users[0]) - np.log1p(-try_rate))
        return self.shared + shift * np.eye(5)[2], trial, gain

    def of_users(self, shared, users):
        state = self.target, shared, skill(self.proposals.exchange_rate, users), users[0]
        return log_likelihood(*state) + log_population(*state)

    def density(self, shared, users):
        return self.of_users(shared, users).sum() + log_prior(self.target.priors, shared)

    def consider(self, shared, users, gain):
        gain += self.density(shared, users) - self.density(self.shared, self.users)
        if np.log(self.rng.random()) < gain:
            self.shared, self.users = shared, users

    def propose_steps(self):
        trial = np.array(
            [
                np.sinh(np.arcsinh(x) + step_size(self.rng) * np.sign(x) * self.rng.normal(size=len(x)))
                for x in self.users
            ]
        )
        return trial, np.log(np.hypot(1, trial) / np.hypot(1, self.users)).sum(axis=0)

    def propose_fresh(self):
        trial = np.empty_like(self.users)
        for i, knots in enumerate(self.proposals.try_knots):
            trial[0, i] = draw_between(knots, self.rng.random())
            chosen, _ = locate_between(knots, trial[0, i])
            trial[1, i] = draw_between(self.output_knots[i, chosen], self.rng.random())
        return trial, self.log_proposal(self.users) - self.log_proposal(trial)

    def log_proposal(self, users):
        densities = []
        for i, (try_logit, output) in enumerate(users.T):
            chosen, density = locate_between(self.proposals.try_knots[i], try_logit)
            densities.append(density * locate_between(self.output_knots[i, chosen], output)[1])
        return np.log(densities)

    def propose_population(self, which, walking):
        def at(value):
            return np.where(np.arange(5) == which, value, self.shared)

        old = self.shared[which]
        points = self.proposals.centre[which] + self.proposals.spread[which] * np.array([-1, 0, 1])
        square, linear, _ = np.polyfit(points, [self.density(at(x), self.users) for x in points], 2)
        if walking or square >= 0:
            return (
                at(old + 2 * step_size(self.rng) * self.rng.normal() / len(self.users.T) ** 0.5),
                self.users,
                0,
            )
        mean, sd = -linear / (2 * square), 0.6 / np.sqrt(-2 * square)
        new = self.rng.normal(mean - 0.8 * (old - mean), sd)
        back, forth = (stats.norm.logpdf(to, mean - 0.8 * (start - mean), sd) for start, to in ((new, old), (old, new)))
        return at(new), self.users, back - forth

    def propose_shared(self, walking):
        fitted = self.proposals
        bent = np.arcsinh((self.shared - fitted.centre) / fitted.bend)
        old, kept = fitted.whitening @ (bent - fitted.mean), fitted.persistence
        steps = np.sqrt(1 - kept**2)
        walked = int(self.rng.random() * len(steps))
        if walking:
            sizes = [2 * step ** self.rng.random() * self.rng.normal() for step in np.minimum(1 - kept, 1) ** 0.5]
            new, gain = old + np.eye(len(steps))[walked] * sizes, 0
        else:
            new = self.rng.normal(kept * old, steps)
            gain = np.sum(stats.norm.logpdf(old, kept * new, steps) - stats.norm.logpdf(new, kept * old, steps))
        moved = bent + fitted.axes @ (new - old)
        return fitted.centre + fitted.bend * np.sinh(moved), gain + np.log(np.cosh(moved) / np.cosh(bent)).sum()
