## Admins

packs = Each pack adds a few well-known feeds to the catalogue.
packs-first-run = You are this bot's admin, and its catalogue is empty. Tap a pack to add a few well-known feeds, or send me an address or an OPML file.
invite-link =
    This link admits one reader within { $days } days:
    { $link }
chat-paused = Telegram has stopped me from writing to chat { $chat } for { $minutes } min. Its messages will wait; other chats are not affected.

## Models

ranker-model = model { $id }
ranker-untrained = the untrained ranker
models-title = Serving now: { $ranker }.
models-none = Nothing has been trained yet. /retrain tries now.
model-line = Model { $id }, { $time }
model-erased = Model { $id }, { $time }, no longer kept
model-rolled-back = Model { $id }, { $time }, rolled back
trial-too_little_data = Too little data to train and judge a model (examples: { $examples }). The ranker did not change.
trial-not_better = Not promoted: it did not beat the serving ranker by more than noise (examples: { $examples }).
trial-promoted = Promoted: it beat the serving ranker (examples: { $examples }).
trial-figures = On { $sittings } later { $sittings ->
        [one] reader-day
       *[other] reader-days
    } it put { $challenger }% of pairs of answers in the right order, against { $incumbent }%; noise alone could give a lead of { $margin } points.
networks-features = Networks that inform the ranker: { $names }.
networks-sources = Networks that find candidates: { $names }.
networks-off = Networks that added nothing and stay off: { $names }.
training-reembedding = Posts are being embedded anew, and training waits for that. Still to do: { $posts }.
training-started = Training has started. I will tell you how it ends.
training-too_few_answers = There is too little to train on. Answers to cards so far: { $has } of the { $needs } needed.
training-nothing_new = Nobody has answered a card since the last training, so there is nothing new to learn. See /models.
training-failed = Training failed: { $error }. The bot's log has the details.
rollback = Roll back model { $id }? In its place, { $heir } will serve at once.
rollback-nothing = The untrained ranker is serving, so there is nothing to roll back.

## Status

status =
    Readers: { $readers }
    Shared sources: { $shared_sources } (failing: { $failing_shared })
    Private sources: { $private_sources } (failing: { $failing_private })
    Posts: { $posts }
    Database: { $megabytes } MB; free on the bot's disk: { $free } GB

    In the last 24 hours
    New posts: { $posts_today }
    Cards: { $cards_today }, 👍 { $likes_today }, 👎 { $dislikes_today }
status-worker =
    Ranking: { $ranker }, on { $device }
    Encoder: { $encoder }
    Live posts: { $live }; waiting to be embedded: { $backlog }
status-ranking-silent = ⏳ The ranking has not answered yet: its models are loading, or it is overloaded.
status-reembedding = To be embedded anew before the switch: { $count }
status-latency = Choosing a card: { $median } ms as a rule, 95% within { $slow } ms (cards timed: { $count })
status-no-latency = No card has been asked for since the start.
status-jobs = Jobs
job-collect = collecting
job-digest = digests
job-embed = embedding
job-evaluate = evaluation
job-prune = pruning
job-reindex = indexing
job-train = training
job-watch = health checks
job-line-done = ✅ { $job }: { $age }
job-line-running = ⏳ { $job }: started { $age }
job-line-interrupted = ⏹ { $job }: interrupted; started { $age }
job-line-postponed = ⏸ { $job }: waits for the ranking; tried { $age }
job-line-failed = ⚠️ { $job }: { $count } { $count ->
        [one] failure
       *[other] failures
    } in a row, the last { $age }: { $error }
button-chart = 📈 Chart
button-failing = ⚠️ Failing sources
button-reports = 🚩 Reports: { $count }
chart-caption = A reader counts on a day, or in a week, when they answered a card.
chart-readers = Readers a day
chart-retention = Readers who stay
chart-empty = No data yet
chart-days-ago = days ago
chart-week-after-joining = week after joining

alert-job = ⚠️ The job “{ $job }” keeps failing: { $detail }
alert-disk = ⚠️ The disk has only { $detail } MB free. Free some space, or lower WINNOW_KEEP_DAYS.
alert-feeds = ⚠️ Most feeds ({ $detail }) have been failing for hours. Check the server's network.
alert-worker = ⚠️ The ranking worker does not answer: { $detail }
alert-memory = ⚠️ The server has too little memory for training, so I stopped it. The feed works, and still learns from each reader's ratings. To train as well, add 2 GB of memory or swap.
alert-over = ✅ Back to normal: { $what }.
trouble-disk = the disk
trouble-feeds = the feeds
trouble-memory = training
trouble-worker = the ranking worker

## Readers, reports and broadcasts

readers-title = Readers ({ $count }), the most recent first. ⛔ bans one; /invite adds one.
reader-admin = admin
reader-banned = banned
reader-left = blocked the bot
ban-ask = Ban { $name }? Their data stays, and you can lift the ban.
button-ban = Ban
reports-title = { $count ->
        [0] No reported post waits for you.
        [one] { $count } reported post waits for you. A report alone hides nothing.
       *[other] { $count } reported posts wait for you. A report alone hides nothing.
    }
review-kept = kept
review-removed = removed for everybody
button-review-kept = ✅ Keep no. { $number }
button-review-removed = 🗑 Remove no. { $number }
button-review-undo = ↩ Undo no. { $number }
broadcast-ask = Send me the text for every reader. You will see it before it goes.
broadcast-confirm = Send the message above to { $count } { $count ->
        [one] reader
       *[other] readers
    }?
broadcast-progress = Sent: { $sent } of { $total }.
broadcast-waiting = Waiting: { $count }. Whoever is on a pause, is in quiet hours or has blocked the bot gets it afterwards.
broadcast-stopped = Stopped: the rest get it only if you resume.
button-send = Send
button-refresh = 🔄 Refresh
button-stop = ⏹ Stop

## Evaluation and experiments

evaluation-started = I am replaying this bot's ratings. That takes from a minute to half an hour; I will send the results.
evaluation-failed = The evaluation failed: { $error }. The bot's log has the details.
evaluation-too-little = There is nothing to measure yet: no reader has both a like and a dislike among the latest ratings.
evaluation = How often each ranker puts a liked post above another (AUC; 0.50 is chance), with 95% intervals. It is tried on the latest 30% of answers, by a model trained on the rest. Readers measured: { $count }.
evaluation-key = “served” is what this bot would use, and “untrained” is the same with no trained model. The rest are simpler ways, for comparison.
evaluation-few = With so few readers, the intervals are narrower than they should be.
evaluation-plot = Dots are means and lines are 95% intervals. Further right is better. P@10 is the share of likes among a reader's ten best-ranked posts.
experiments-none = No experiment has run yet. One tries another way of ranking on some readers, and compares how many cards they like.
experiment-running = Running; it started { $age }.
experiment-ended = Ended { $age }.
experiment-design =
    Variant: { $variant }
    Method: { $method }
    Readers who take part: { $percent }%
arm-control = As served: { $percent }% liked (readers: { $count })
arm-treatment = The variant: { $percent }% liked (readers: { $count })
experiment-too-few = An interval needs at least three readers a side whose results differ.
experiment-difference = Difference: { $sign }{ $size } ± { $margin } points (95%, by reader).
experiment-open = Choose when to stop without looking at this: stopping at the first good figure finds gains that are not there.
experiment-better = The variant is better.
experiment-worse = The variant is worse.
experiment-unclear = No difference is shown.
experiment-stop-ask = Stop the experiment? Its results stay, but it cannot be resumed.
plan-variant = What should be tried against the ranking that serves?
plan-method = An A/B test gives each reader one side, and needs hundreds of readers. Interleaving mixes both sides' cards for each reader, and needs far fewer.
plan-percent = How many of the readers should take part?
plan-confirm = Start this experiment? It runs until you stop it.
variant-served = The same
variant-served-about = a check, which should show no difference.
variant-untrained = No trained models
variant-untrained-about = shows what training adds.
variant-a_j = Interests read as A+J
variant-a_j-about = matches typed interests by meaning alone, refined by the nearest posts.
variant-max_min = Max-min capsules
variant-max_min-about = groups a reader's likes into topics that lie further apart.
variant-fresh = Fresher posts
variant-fresh-about = posts within a quarter of the age limit go first.
variant-focused = Less variety
variant-focused-about = takes the best posts even when they are alike.
method-ab = A/B test
method-interleaving = Interleaving
button-new-experiment = 🧪 New experiment
button-start = ▶️ Start
