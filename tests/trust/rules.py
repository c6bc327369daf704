"""Rules to check: whoever decides an agent's lessons checks its rules, or dismisses them."""

from governance.access import review_lookups
from governance.actions.review import rule_checks
from tests.trust.world import World, action, one_of, picks, sometimes, ticks


class RuleActions(World):
    def listed_rules(self, which):
        """The list of one agent that has any, the oldest first."""
        rules = list(review_lookups.rules_to_check(self.cast.admin.actor).order_by("created_at"))
        agent = one_of(rules, which).agent
        return agent, [rule for rule in rules if rule.agent == agent]

    @action(
        3,
        which=picks,
        most=[1, 1, 3],
        by_member=sometimes,
        tick=[tick for tick in ticks if tick] + ["confirmed"],
    )
    def check_rules(self, which, most, by_member, tick):
        agent, rules = self.listed_rules(which)

        def check(actor, checked):
            seen = {rule.id: rule.version for rule in rules[-most:]}
            return rule_checks.check(actor=actor, agent=agent, seen=seen)

        person = self.cast.member if by_member else self.cast.manager
        for note in self.as_person("check rule", person, check, tick) or ():
            assert not by_member or agent.slug == "support", "a member checked another's agent"
            assert note.text == self.before.notes[str(note.id)].text
            self.vouch(note)

    @action(which=picks, undo=[False, True])
    def dismiss_rule(self, which, undo):
        agent, (rule, *_) = self.listed_rules(which)
        manager, seen = self.cast.manager, {rule.id: rule.version}
        assert self.as_person("dismiss rule", manager, rule_checks.dismiss, agent=agent, seen=seen)
        if undo:
            self.as_person(
                "undo dismissal", manager, rule_checks.undo_dismissal, agent=agent, note_id=rule.id
            )
        assert review_lookups.rules_to_check(manager.actor).filter(id=rule.id).exists() == undo
        assert self.snapshot().versions == self.before.versions, "a dismissal made a version"
