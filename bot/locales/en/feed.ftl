## Getting in

start =
    Hi! I pick posts for you and learn from your 👍 and 👎.

    What do you like to read about? For example: space, databases, no politics
start-again = Welcome back! Is there anything else you would like to read about?
invite-only = This bot is by invitation. Ask its admin for a link.
start-first = Send /start to begin.
invite-invalid = This link has expired or has been used. Ask the bot's admin for a new one.
banned = The admin has closed this bot to you. /export and /forget still work.
private-only = I work only in private chats. Write to @{ $username }.
unknown-command = I don't know that command. /help lists the ones I do.
failed = Something went wrong on my side. Please try again.
dismissed = Nothing changed.
help =
    I pick posts for you and learn from your 👍 and 👎. A reaction counts as a tap. Tap a rating again to remove it.

    { $commands }

    To add a source, send me the address of a site or a feed, or an OPML file.

command-feed = The next post
command-interests = What you want to read
command-mute = What you never want to see
command-sources = Where posts come from
command-saved = Posts that you saved
command-hidden = What your filters removed
command-why = Why a link was not shown
command-search = Find posts by word or meaning
command-digest = A daily or weekly selection
command-pause = Stop all messages for a while
command-stats = Your reading in a picture
command-settings = Language, time zone, quiet hours
command-privacy = What I keep about you
command-export = All your data in one file
command-forget = Erase all your data
command-readers = Readers and bans
command-reports = Reported posts
command-broadcast = A message to every reader
command-evaluate = Measure the ranking
command-experiment = Try a ranking on real readers
command-help = How this works
command-status = How the bot is doing
command-invite = A link for a new reader
command-models = Trained rankers and their trials
command-retrain = Train a ranker now
command-rollback = Go back to the previous ranker

button-feed = ▶️ Show my feed
button-just-feed = Just show me posts
button-next = ⏭ Next
button-add = ➕ Add
button-replace = Replace my interests
button-only-new = Keep only what I just typed
button-everything = Drop my interests, show everything
button-join = One topic: { $phrase }
button-offer = ➕ Follow the topic “{ $phrase }”
button-cancel = Cancel
button-remove = Remove
button-packs = 📦 Starter packs
button-agree = I agree
button-approve = Approve
button-decline = Decline
button-save = 🔖 Save
button-follow = ⭐ Follow the source
button-mute = 🔇 Mute the source
button-mute_domain = 🚫 Mute { $domain }
button-report = 🚩 Report
button-more = 🔁 More like this
button-previous = ↩ Previous card
button-dislike_topic = Not my topic
button-dislike_source = Poor source
button-dislike_advert = An advert
button-dislike_seen = Seen it
button-example = 👍 I want posts like this
button-undo = ↩ Undo
button-find-sources = 📦 Sources for “{ $interest }”
button-opml = ⬇️ Export OPML
button-why = ❓ Why this?
button-back = ◀ Back
button-show = 👁 Show anyway
button-show-number = 👁 Show no. { $number }
button-allow = ↩ Allow { $cause }
button-all-languages = All languages
button-rollback = Roll back
button-expired = This button no longer works.

## Cards

motive-interest = 🎯 { $interest }
motive-near_interest = 🔎 the nearest match for { $interest }
motive-likes = 👍 similar to posts you liked
motive-fresh = 🆕 recent
motive-exploration = 🎲 to learn your taste
motive-followed = ⭐ you follow this source
motive-community = 👥 liked by readers like you
motive-trending = 🔥 trending
motive-little_seen = 🌱 a little-seen source
motive-unread = 📄 not read yet
motive-similar = 🔁 more like it
motive-search = 🔎 you opened it
motive-requested = 👁 at your request
also-in = also in { $count } { $count ->
        [one] source
       *[other] sources
    }
age-now = just now
age-minutes = { $count } min ago
age-hours = { $count } h ago
age-days = { $count } { $count ->
        [one] day
       *[other] days
    } ago
age-months = { $count } { $count ->
        [one] month
       *[other] months
    } ago
age-years = { $count } { $count ->
        [one] year
       *[other] years
    } ago
noted-dislike_topic = Noted: less on this topic. /mute hides one for good.
noted-dislike_source = Noted: less from this source. The topic does not suffer.
noted-dislike_advert = Noted: an advert. The topic does not suffer.
noted-dislike_seen = Noted: you have seen it. The topic does not suffer.
nothing-similar = I have nothing else like it that you haven't seen.
no-previous = This was your first card.
card-passed = You have moved past this card. /feed brings the next one.
card-too-old = Saved. This card is too old for me to mark.
card-gone = I no longer have this post. /feed brings the next one.
feed-ended = That's all for now: there is nothing left that you haven't seen. Try /feed later, or send me the address of a site to add it.
ranking-unavailable = I can't do that just now, as part of me is starting up or out of order. Try again in a minute.
feed-preparing = I am still reading the newest posts. Try /feed again in a minute.
feed-no-sources = I have no sources yet. Send me the address of a site or a feed, or see /sources.

saved-title = { $count ->
        [0] You have saved nothing. To save a post, tap ⋯ under it.
       *[other] Saved posts ({ $count }). A number opens its card.
    }

## Why a post was shown

reasons-title = Why I showed you “{ $title }”:
reason-interest = It matches your interest “{ $interest }”.
reason-near_interest = It is not a close match for your interest “{ $interest }”, but among the nearest that I had.
reason-followed = You follow { $source }.
reason-likes = It is similar to posts that you liked.
reason-liked-post = It is similar to “{ $title }”, which you liked.
reason-community = Readers with a taste like yours liked it.
reason-trending = It was getting more attention than most posts.
reason-little_seen = Its source is seldom seen, so I gave it a chance.
reason-exploration = It is a try at something different, to learn your taste.
reason-fresh = It was among the newest posts.
reason-unread = Nothing in particular: it was the best of what you had not seen.
reason-similar = You asked for more like an earlier post.
reason-similar-post = You asked for more like “{ $title }”.
reason-search = You opened it from a list.
reason-requested = It was hidden, and you asked to see it.
reason-story = { $count } other { $count ->
        [one] source tells
       *[other] sources tell
    } the same story, which I show only once.
ranked-by-model = It was ranked by model { $id }, trained on this bot's ratings.
ranked-untrained = It was ranked by fixed rules, with no trained model.

## Why a post was not shown

why-how = Send /why and a post's link in one message, and I will tell you why it is not in your feed.
why-unknown = That link is not among the posts that I am choosing from. Either none of your sources gave it to me, or it is too old, or it is so new that I have not read it yet.
why-shown = I have already shown it to you.
why-retelling = Another post tells the same story, and I show each story once.
why-muted_source = You muted its source, { $cause }.
why-muted_domain = You muted the site { $cause }.
why-muted_word = It mentions “{ $cause }”, which you muted.
why-muted_topic = It seems to be about “{ $cause }”, which you muted.
why-language = It is in { $cause }, which is not among your languages.
why-advert = It is marked as advertising.
why-age = It is too old, and there are newer posts for you.
why-not_retrieved = Nothing hides it, but neither your interests, your likes nor the sources that you follow led me to it.
why-other_turn = It is waiting its turn. The next card goes to another part of your feed.
why-light_ranker = I considered it, but in a first rough ranking too many posts suited you better.
why-waiting = Nothing hides it. It is waiting its turn, at no. { $place } in line.
hidden-title = The newest posts that I hid from you:
hidden-none = No recent post is hidden from you.
hidden-unavailable = I have already shown you this post, or I no longer have it.

## Languages

languages-all = I show you posts in every language. To read only some, choose them. The numbers count posts.
languages-chosen = I show you posts only in: { $names }. Posts whose language I cannot tell still come.
languages-none = I have no posts yet whose language I can tell, so there is nothing to choose.

## Interests and exclusions

interests-title = Your interests:
interests-none = You have named no interests, so I go by your ratings.
interest-line = • { $interest } — { $count ->
        [0] no close matches yet
        [one] { $count } matching post
       *[other] { $count } matching posts
    }
interest-broad = “{ $interest }” is broad. Its posts lead in the directions marked ➕.
interests-hidden = Hidden: { $phrases } (/mute)
interests-ask = Type the topics to add, separated by commas.
exclusions-title = I hide posts about:
exclusions-none = No words or topics are hidden.
exclusions-ask = Type the words, topics or sites that you never want to see.
muted-sites-title = I hide posts from these sites and sources:
muted-sites-none = No site or source is muted.
mute-channel-how = To mute a channel, tap ⋯ under one of its posts.
stray-text = Should I change your feed?
stray-interests = Show: { $phrases }
stray-exclusions = Hide: { $phrases }
not-understood = I found no topic in that. Type a few, such as: space, cooking
topics-offer = Or pick one that I have posts on:
topics = technology, programming, artificial intelligence, security, science, space, health, economy, business, politics, sport, football, cinema, music, games, history, travel, cooking, cars, design
too-much-message = That is too long: I read up to { $limit } characters at a time. Nothing changed.
too-much-phrases = That is too many: a list holds up to { $limit } topics. Nothing changed.
too-much-phrase = A topic can be up to { $limit } characters long. Separate topics with commas. Nothing changed.

## Search and examples

search-ask = What should I look for? Up to { $limit } characters.
search-found = Posts on “{ $query }”. A number opens its card.
search-nothing = I found nothing on “{ $query }”.
example-offer = Should I keep this post as an example of what you want? It would shape only your own feed, and train no shared model.
example-no-text = This post has no text, so I can learn nothing from it.
example-kept = Kept. It counts as a post that you liked.
example-dropped = I have deleted the example.

## The terminal

demo-welcome = This is the real bot on model-written sample posts. Type a message, or a button's number. /quit ends.
