"""A small made-up company with a row in every table. Its keys and secrets open nothing else."""

from allauth.account.models import EmailAddress
from allauth.mfa.totp.internal.auth import TOTP
from allauth.socialaccount.models import SocialAccount
from django.test import override_settings
from django.utils import timezone

from governance.actions.company import chat_links, destinations, invitations, sign_on
from governance.actions.core import takedowns
from governance.actions.sources import profile_drafts, source_audits
from governance.lib.encryption import digest, encrypt
from governance.models import ApiKey, ChatBot
from memory.models import Company, Note, Passage, Source
from memory.search.embedders.meaning import Meaning
from memory.store import replies, vectors
from tests.cast import Api, Cast, ok, run_jobs
from tests.company.provider import describe_provider
from tests.importing import imports
from tests.loopback import LoopbackServer
from tests.outcomes import steps as outcomes
from tests.oversight import working
from tests.scripted_model import ScriptedModel
from tests.sources import steps as sources
from tests.steps import approve, at, company_note, dismiss, draft, give, propose
from tests.verdicts import judged, settle

SLUG = "acme"
AGENT_KEY = "mb_throwaway001_only-for-tests"
ADMIN_KEY = "mb_throwaway002_only-for-tests"
APP_KEY = "mb_throwaway003_only-for-tests"
NOTION_TOKEN = "throw-away-notion-token"
SECOND_FACTOR = "THROWAWAYTHROWAW"


def furnish():
    cast = Cast(SLUG)
    with (
        ScriptedModel() as model,
        sources.Site() as site,
        LoopbackServer(describe_provider) as provider,
        override_settings(
            MINUTEBOOK_MODEL="scripted",
            OPENAI_BASE_URL=model.url,
            MINUTEBOOK_ALLOWED_FETCH_HOSTS=[site.host, provider.host],
        ),
    ):
        _notes(cast, model)
        _work(cast, model)
        _sources(cast, model, site)
        _outcomes(cast, model)
        _overlaps(cast)
        _imports(cast)
        _connections(cast, provider)
    # This one waits for a worker too, and has only a note that is marked already.
    marked = Note.objects.get(text="The supplier has a new account.").id
    takedowns.queue(cast.operator, "late_mark", marked, {"note": [marked]})
    first = Passage.objects.earliest("id")
    vectors.add(cast.company.id, "made-up-model", {first.id: Meaning([0.5] * 4, bytes(8))})
    replies.keep_readings(cast.company.id, timezone.now())
    for api, plain in (cast.support, AGENT_KEY), (cast.admin.api, ADMIN_KEY), (cast.app, APP_KEY):
        renamed = {"prefix": plain.rpartition("_")[0], "secret_hash": digest(plain)}
        ApiKey.objects.filter(secret_hash=digest(api.key)).update(**renamed)
    ok(Api(AGENT_KEY).get("me"))
    return cast


def _notes(cast, model):
    agent = cast.support.start(work="Answer the mail")
    working.erase(cast, agent.save("The alarm code is 4417."))
    details = {"key": "vat", "tags": ["tax"], "metadata": {"rate": 19, "de": True}}
    rate = agent.save("VAT is 19%.", **details)
    ok(agent.patch(at(rate), text="VAT is 20% in Zürich\\Basel.\n\tAsk 経理.", version=1))
    ok(agent.post(at(rate, "useful")))
    shown = agent.save("Invoices show the tax apart.")
    ok(agent.post("links", kind="supports", from_id=shown["id"], to_id=rate["id"]))
    for plan, since in (("Basic", "2025-01-10T00:00:00Z"), ("Pro", "2025-06-03T00:00:00Z")):
        agent.save(f"The shop is on the {plan} plan.", key="plan", valid_from=since)
    once = {"Idempotency-Key": "once"}
    ok(agent.call("POST", "notes", {"text": "The depot is in Leeds."}, headers=once))
    company_note(cast, "Refunds take five days.", project="webshop")
    approve(cast, draft(cast, model))
    propose(cast, agent, "Offer free returns.")
    working.withdraw(cast, agent.save("Burn the returns."))

    dismiss(cast.manager, agent.save("Keep replies short.", kind="preference"))

    late = cast.support.start()
    late.save("The supplier has a new account.")
    late.read_outside(description="A letter", at="2000-01-01T00:00:00Z")
    cast.support.start(outside=True, subject="cust-7").save("Wants a discount.")


def _work(cast, model):
    agent, quote = cast.support.start(), "always label the crates before noon"
    skill = working.append(agent, "Ask for the order number.", "skills/refunds.md")
    working.append(agent, "Then check the date.", skill["path"])
    for bay in range(1, 23):
        working.append(agent, f"Bay {bay} was swept.", "topics/yard.md")
    ok(cast.manager.api.post("company/documents", path="about.md", text="We sell desks."))
    task = working.add_task(agent, "Chase the carrier", description="Ring first.")
    working.edit_task(agent, task, progress="Rang once.")
    ok(cast.manager.api.patch("company/profile", one_liner="Desks.", hard_rules=["Never guess."]))
    working.say(agent, f"Please {quote}.", "user")
    working.say(agent, "I will.")
    working.script_passes(model, quote, fact="Crates get labels.", lesson="Label crates early.")
    working.end(agent)
    run_jobs()


def _sources(cast, model, site):
    model.answer = lambda _: {"facts": [sources.fact(sources.DELIVERY)]}
    source = sources.add(cast, title="Terms")
    sources.finds(model, sources.finding("gap", sources.REFUNDS, text="Refunds are paid quickly."))
    source_audits.start(actor=cast.admin.actor, source=Source.objects.get(id=source["id"]))
    run_jobs()
    model.answer = lambda _: {"claims": [sources.claim("one_liner", "The shop sells desks.")]}
    links = [{"url": site.publish("/", "The shop sells desks.")}]
    profile_drafts.start(actor=cast.admin.actor, project=cast.project, links=links)
    run_jobs()
    ok(cast.support.post("signals", kind="anomaly", project="webshop", description="Sales fell."))


def _outcomes(cast, model):
    agent = cast.support.start()
    outcomes.measured(cast, agent, outcome="Fewer were late.")
    outcomes.conclude(model)
    outcomes.reflect(cast)
    outcomes.recommend(agent, "Open on Sundays")
    model.reply({"answer": "Fewer were late [1].", "citations": [1]})
    cast.manager.browser().post("/admin/ask/", {"question": "Were fewer late?"})


def _overlaps(cast):
    agent = cast.support.start()
    judged(agent.save("The van leaves at four."), agent.save("The van leaves at five."))
    kept, gone = agent.save("Pallets are blue."), agent.save("Our pallets are all blue.")
    settle(cast.admin, judged(kept, gone, "same"), kept)
    settle(cast.admin, judged(agent.save("Bay 1 is open."), agent.save("Bay 1 opens late.")))
    lesson = cast.admin.api.save("Name the driver.", kind="lesson", agent="support")
    ok(cast.manager.api.post(at(lesson, "always-served"), always_served=True))


def _imports(cast):
    imports.imported(cast, imports.rows("The lift takes two pallets."))
    imports.preview(cast, imports.rows("The ramp is steep."))
    # These two wait for a worker.
    imports.upload(cast, imports.rows("The gate shuts at six."))
    give(cast.manager.api, "Say which carrier it is.")


def _connections(cast, provider):
    actor, admin, company = cast.admin.actor, cast.admin.membership, cast.company
    Company.objects.filter(id=company.id).update(encrypted_notion_token=encrypt(NOTION_TOKEN))
    TOTP.activate(admin.user, SECOND_FACTOR)
    EmailAddress.objects.get_or_create(user=admin.user, email=admin.user.email)
    sign_on.configure(actor=actor, issuer=provider.url, client_id="desk", secret="throw-away")
    SocialAccount.objects.create(user=admin.user, provider="throw-away", uid="1")
    invitations.invite(actor=actor, email=f"new@{SLUG}.example", role="member")
    hook, _ = destinations.add(actor=actor, kind="webhook", url=provider.url, topics=[])
    destinations.send_test(actor=actor, destination_id=hook.id)
    secrets = dict.fromkeys(("encrypted_token", "encrypted_secret"), encrypt("throw-away"))
    bot = ChatBot.objects.create(company=company, service="slack", user_id="U0", **secrets)
    bot.links.create(company=company, membership=admin, sender_id="U1")
    bot.messages.create(company=company, key="1", sender_id="U1", answered=True)
    chat_links.issue_code(actor=cast.manager.actor)
