from governance.actions.company import chat_links
from governance.jobs import runner
from governance.models import ChatBot, Job, JobKind
from tests.cast import ok, run_jobs

SITE = "https://memory.acme.example"


def link(chat, person, sender=None):
    bot = ChatBot.objects.get(company=person.membership.company, service=chat.name)
    code = chat_links.issue_code(actor=person.actor)
    return chat_links.redeem(bot=bot, sender_id=sender or chat.ada, code=code)


def deliver(chat, text, *sender, **options):
    """A leading ! stands for the service's own prefix."""
    text = chat.prefix + text[1:] if text.startswith("!") else text
    ok(chat.deliver(chat.message(text, *sender, **options)))


def say(chat, text, *sender, **options):
    """All that the bot posts in return."""
    deliver(chat, text, *sender, **options)
    return posts(chat)


def posts(chat):
    run_jobs()
    return chat.take()


def reply(chat, text, *sender, **options):
    [post] = say(chat, text, *sender, **options)
    assert post.to == chat.private_chat(sender[0] if sender else chat.ada)
    return post.text


def run_once():
    """The latest message's job, and no other."""
    job = Job.objects.filter(kind=JobKind.ANSWER_CHAT).latest("created_at")
    runner.run(job.id)
    job.refresh_from_db()
    return job
