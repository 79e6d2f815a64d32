## Settings

settings =
    Digest: { $digest }
    Time zone: { $zone }
    Quiet hours: { $quiet }
    Pause: { $pause }
    Languages of posts: { $languages }
    The next card: { $cards }
settings-all-languages = all
cards-replace = replaces the last one
cards-pile-up = comes as a new message
digest-off = off
digest-daily = daily
digest-weekly = weekly
digest-next = next on { $time }
digest-after-pause = next after the pause
zone-unset = not set, so UTC
quiet-none = none
pause-none = no
pause-open = until you resume
pause-until = until { $time }

setting-digest =
    A digest is one message with your best 5 to 7 posts. If there are fewer new ones, I skip it.

    Now: { $digest }
setting-time-zone =
    Your time zone: { $zone }

    Tap yours, or type a large city, a country, an offset such as UTC+3, or the time on your clock. Only a place follows daylight saving.
setting-quiet-hours =
    In quiet hours I write only when you do. Everything else waits for the morning.

    Now: { $quiet }
setting-pause =
    During a pause I send no digests and write only when you do. /feed still works.

    Paused: { $pause }
zone-reminder = These hours are in UTC until you set your time zone.
zone-unknown = I don't know that time zone. Try a capital, an offset such as UTC+3, or the time on your clock, such as 14:30.
common-zones = America/Los_Angeles America/Chicago America/New_York Europe/London Europe/Berlin Europe/Moscow Asia/Dubai Asia/Singapore Australia/Sydney

button-settings = ◀ Settings
button-digest = 📬 Digest
button-time-zone = 🕓 Time zone
button-quiet-hours = 🌙 Quiet hours
button-pause = ⏸ Pause
button-post-languages = 🌐 Languages of posts
button-replace-cards = Let each card replace the last
button-pile-up = Send each card as a new message
button-speak-en = Speak English
button-speak-ru = Говорить по-русски
button-off = Off
button-daily = Daily
button-weekly = Weekly
button-no-quiet = No quiet hours
button-resume = ▶️ Resume
button-pause-days = { $count } { $count ->
        [one] day
       *[other] days
    }
button-pause-open = Until I resume

digest-title = 📬 Your digest. /digest changes its time or turns it off.

## Statistics

stats-ratings = You have rated { $count } { $count ->
        [one] post
       *[other] posts
    }, and liked { $percent }%.
stats-no-ratings = Rate a few cards, and I will draw your interests here.
stats-spared = In the last { $days } days your sources gave me { $arrived } { $arrived ->
        [one] post
       *[other] posts
    }. I showed you { $shown } and spared you { $spared }.
chart-interests = Ratings by interest
chart-like-rate = Share of likes
chart-liked = liked
chart-disliked = disliked
chart-other = everything else
chart-weeks-ago = weeks ago

## Privacy

privacy =
    What I keep about you: your Telegram id, username or first name, and language; your settings; the interests, searches and sources that you send me; posts that you ask me to keep as examples; which cards you got, and what you did with them.

    What it is for: to rank your feed. Your ratings also train the models that rank other readers' feeds. Your examples never do, and your own sources are shown to nobody else.

    Who sees it: through the bot, an admin sees your name, when you last read and how many posts you rated. Whoever runs the server can read its database. If they have connected a language model, it gets your interests.

    /export sends you all of it. /forget erases it at once, and the models are replaced at their next training. Only these outlast that: a ban, and a channel that you connected, until you remove me from it. Erased data also lingers in the operator's backups, and in the database's files on the server's disk until they are overwritten. I keep a digest that does not name you, so that restoring a backup cannot bring you back.
export = Everything that I keep about you.
forget-ask = Erase your interests, ratings, saved posts, sources and settings? This cannot be undone, and you may need a new invitation to come back. /export saves a copy first.
forget-owner = You will no longer own this bot. If no admin is left, its log will print a new owner's link at the next start.
forgotten = I have forgotten you.
nothing-kept = I keep nothing about you.
button-forget = Erase everything

## Limits

too-fast = That is a lot at once. I will get to all of it, at { $limit } a second.
too-much-sources = That is too many: you can have up to { $limit } sources of your own. Nothing was added; /sources can remove some.
too-much-examples = That is too many: I keep up to { $limit } examples for you. This one was not kept.
