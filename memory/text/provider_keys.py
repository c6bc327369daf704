"""Finds the keys and tokens that their shape gives away, with no label beside them."""

import re
from collections.abc import Iterator

from memory.text import secret_values as values

SHAPES = {
    "a Minutebook key": r"mb_[0-9a-f]{12}_[\w-]{43}",
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}",
    "a GitLab token": r"gl(?:pat|rt|dt|ptt|cbt|oas)-[\w-]{20}",
    "an Anthropic API key": r"sk-ant-[a-z]{3,5}\d\d-[\w-]{20}",
    "an OpenAI API key": r"sk-(?:proj|svcacct|admin)-[\w-]{32}|sk-[A-Za-z0-9]{32}",
    "an OpenRouter API key": r"sk-or-v1-[0-9a-f]{32}",
    "a Groq API key": r"gsk_[A-Za-z0-9]{40}",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34}",
    "a Google API key": r"AIza[\w-]{35}",
    "a Google OAuth secret": r"GOCSPX-[\w-]{24}|ya29\.[\w-]{40}",
    "a Slack token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{16}",
    "a Slack webhook address": r"hooks\.slack\.com/services/T\w{6,14}/B\w{6,14}/\w{20}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{24}",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}",
    "a Notion token": r"ntn_[A-Za-z0-9]{40}|secret_[A-Za-z0-9]{43}",
    "an npm token": r"npm_[A-Za-z0-9]{36}",
    "a PyPI token": r"pypi-AgE[\w-]{50}",
    "a DigitalOcean token": r"do[opr]_v1_[0-9a-f]{64}",
    "a Telegram bot token": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "an Azure storage key": r"AccountKey=[A-Za-z0-9+/]{60}",
    "a JSON Web Token": r"(?<!-)eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16}",
    "a Twilio key": r"SK[0-9a-f]{32}\b",
    "a Mailchimp key": r"[0-9a-f]{32}-us\d{1,2}\b",
    "a Mailgun key": r"key-[0-9a-f]{32}\b",
    "a Brevo key": r"xkeysib-[0-9a-f]{64}",
    "a Discord webhook address": r"discord(?:app)?\.com/api/webhooks/\d{15,22}/[\w-]{40}",
    "a Linear key": r"lin_api_[A-Za-z0-9]{40}",
    "an Atlassian token": r"ATATT3[\w=-]{60}",
    "a Databricks token": r"dapi[0-9a-f]{32}",
    "a Vault token": r"hv[sb]\.[\w-]{24}",
    "a Doppler token": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40}",
    "a HubSpot token": r"pat-(?:na|eu)\d-[0-9a-f-]{36}",
    "an Airtable token": r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",
    "a Docker token": r"dckr_[op]at_[\w-]{27}",
    "a Square token": r"sq0(?:atp|csp)-[\w-]{22}",
    "a Grafana token": r"glsa_[A-Za-z0-9]{32}|glc_[A-Za-z0-9+/]{32}",
    "a Sentry token": r"sntry[su]_[A-Za-z0-9+/]{40}",
    "a Postman key": r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}",
    "a Supabase key": r"sbp_[0-9a-f]{40}|sb_secret_[\w-]{22}",
    "a Tailscale key": r"tskey-[a-z]{3,8}-[A-Za-z0-9]{8,20}-[A-Za-z0-9]{20}",
    "a model provider's key": r"(?:xai|pplx)-[A-Za-z0-9]{40}|r8_[A-Za-z0-9]{37}|nvapi-[\w-]{60}",
    "a New Relic key": r"NRAK-[A-Z0-9]{27}",
    "a Netlify token": r"nfp_[A-Za-z0-9]{36}",
    "a Terraform token": r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60}",
    "an age key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "a Resend key": r"re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b",
    "a LangSmith key": r"lsv2_(?:pt|sk)_[0-9a-f]{32}",
    "a RubyGems key": r"rubygems_[0-9a-f]{48}",
    "a Mapbox token": r"sk\.eyJ[\w-]{40}",
    "a Discord bot token": r"[MNO][A-Za-z0-9]{23,25}\.[\w-]{6}\.[\w-]{27}",
    "a Teams webhook address": r"IncomingWebhook/[0-9a-f]{32}",
    "a signed address": r"sig=[A-Za-z0-9%]{43,70}(?<=%3[Dd])",
}
_KINDS = list(SHAPES)
_LISTED = re.compile(r"\b(?:" + "|".join(f"({p})" for p in SHAPES.values()) + ")", re.ASCII)
# Most providers write a short prefix and a random body. An object's id has a shorter body, or one
# in a single case. Publishable keys and checkout sessions are the exceptions.
_UNLISTED = re.compile(
    r"(?<![\w/+.=-])(?!(?:pk|cs|phc)_)[a-z][a-z0-9]{2,9}_(?:[a-z]{2,8}_)?"
    r"(?=[a-z0-9_-]{0,20}[A-Z])(?P<body>[\w-]{40,200})",
    re.ASCII,
)


def found_in(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield the kind of each, and where its start stands."""
    for key in _LISTED.finditer(text):
        if key.lastindex and not values.is_a_sample(key[0]):
            yield _KINDS[key.lastindex - 1], key.span()
    for key in _UNLISTED.finditer(text):
        if values.is_drawn_from_both_cases(key["body"]):
            yield "a secret key or token", key.span()
