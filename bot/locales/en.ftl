## Getting in

start =
    Hi! I pick posts for you and learn from your 👍 and 👎.

    What do you like to read about? For example: space, databases, no politics
start-again = Welcome back! Is there anything else you would like to read about?
invite-only = This bot is by invitation. Ask its admin for a link.
invite-invalid = This link has expired or has been used. Ask the bot's admin for a new one.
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
command-help = How this works
command-status = How the bot is doing
command-invite = A link for a new reader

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
button-expired = This button no longer works.

## Cards

motive-interest = 🎯 { $interest }
motive-near_interest = 🔎 the nearest match for { $interest }
motive-likes = 👍 similar to posts you liked
motive-fresh = 🆕 recent
motive-exploration = 🎲 to learn your taste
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
card-passed = You have moved past this card. /feed brings the next one.
card-too-old = Saved. This card is too old for me to mark.
card-gone = I no longer have this post. /feed brings the next one.
feed-ended = That's all for now: there is nothing left that you haven't seen. Try /feed later, or send me the address of a site to add it.
feed-preparing = I am still reading the newest posts. Try /feed again in a minute.
feed-no-sources = I have no sources yet. Send me the address of a site or a feed, or see /sources.

## Interests and exclusions

interests-title = Your interests:
interests-none = You have named no interests, so I go by your ratings.
interest-line = • { $interest } — { $count ->
        [0] no close matches yet
        [one] { $count } matching post
       *[other] { $count } matching posts
    }
interests-hidden = Hidden: { $phrases } (/mute)
interests-ask = Type the topics to add, separated by commas.
exclusions-title = I hide posts about:
exclusions-none = Nothing is hidden.
exclusions-ask = Type the words or topics that you never want to see.
stray-text = Should I change your feed?
stray-interests = Show: { $phrases }
stray-exclusions = Hide: { $phrases }
not-understood = I found no topic in that. Type a few, such as: space, cooking
topics-offer = Or pick one that I have posts on:
topics = technology, programming, artificial intelligence, security, science, space, health, economy, business, politics, sport, football, cinema, music, games, history, travel, cooking, cars, design
too-much-message = That is too long: I read up to { $limit } characters at a time. Nothing changed.
too-much-phrases = That is too many: a list holds up to { $limit } topics. Nothing changed.
too-much-phrase = A topic can be up to { $limit } characters long. Separate topics with commas. Nothing changed.

## Sources

source-added = Added { $name } to your sources.
source-added-shared = Added { $name } to the catalogue. Every reader can get its posts.
source-known = You already have { $name }.
source-empty = The feed is empty now. I will keep checking it.
source-fault = ⚠️ { $name }: { $cause }
source-remove = Remove { $name } from your sources?
source-remove-shared = Remove { $name } from the catalogue, for every reader?
sources-title-reader = { $count ->
        [0] You have added no sources. Your feed comes from the shared catalogue.
       *[other] Your sources ({ $count }), on top of the shared catalogue:
    }
sources-title-admin = { $count ->
        [0] The catalogue is empty.
       *[other] The catalogue ({ $count }):
    }
sources-hint-reader = To add one, send me its address or an OPML file. What you add is not shown to other readers.
sources-hint-admin = To add one, send me its address or an OPML file. What you add is shared with every reader.
feeds-queued = { $new ->
        [0] No new feeds.
        [one] Added { $new } feed. I will tell you whether it works.
       *[other] Added { $new } feeds. I will tell you whether they work.
    }{ $known ->
        [0] { "" }
       *[other] { " " }Already there: { $known }.
    }
feeds-report = { $failed ->
        [0] The new feeds work ({ $working }). Try /feed.
       *[other] New feeds that work: { $working }. These failed, and I will keep trying them unless you remove them in /sources:
    }
opml-empty = That OPML file lists no feeds.
opml-too-large = I read OPML files of up to { $limit } MB.
opml-too-many = I add up to { $limit } feeds at a time. Nothing was added.

fault-invalid_address = this is not a web address
fault-private_address = the address is on a private network
fault-telegram = Telegram pages cannot be read as feeds
fault-unreachable = the server cannot be reached
fault-certificate = the server's certificate is not valid
fault-timeout = the server took too long
fault-too_large = it is too large
fault-too_many_redirects = there are too many redirects
fault-http_status = the server answered with error { $status }
fault-not_a_feed = this is not a feed, and I found none there
fault-not_opml = this is not an OPML file

## Channels

channel-how = I can read a Telegram channel only if its owner adds me to it as an admin and agrees. If its author has a website, send me that address instead.
channel-consent =
    I was added to your channel { $name }.

    Do you agree that I store its new posts, show them to this bot's readers, and use them to rank their feeds, which includes training this bot's ranking models?

    You can withdraw at any time by removing me from the channel. I then delete its posts.
channel-agreed = Thank you. I will start reading { $name } once this bot's admin approves it.
channel-request = The owner of the channel { $name } offers it to the catalogue.
channel-approved = { $name } is in the catalogue. Its new posts will reach readers.
channel-declined = { $name } will not be added. I have left the channel and kept nothing.

## Admins

packs = Each pack adds a few well-known feeds to the catalogue.
packs-first-run = You are this bot's admin, and its catalogue is empty. Tap a pack to add a few well-known feeds, or send me an address or an OPML file.
invite-link =
    This link admits one reader within { $days } days:
    { $link }
status =
    Readers: { $readers }
    Sources: { $shared_sources } shared, { $private_sources } private, { $failing_sources } failing
    Posts: { $posts }, of which { $backlog } wait to be embedded
    Database: { $megabytes } MB

    In the last 24 hours
    New posts: { $posts_today }
    Cards: { $cards_today }, 👍 { $likes_today }, 👎 { $dislikes_today }
chat-paused = Telegram has stopped me from writing to chat { $chat } for { $minutes } min. Its messages will wait; other chats are not affected.

## The terminal

demo-welcome = This is the real bot on model-written sample posts. Type a message, or a button's number. /quit ends.
