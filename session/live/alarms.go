package live

import "container/heap"

// A key with a deadline has an alarm that rings no later. Most changes put a deadline off or remove it,
// and they leave the alarm alone: one that rings too early is set again.
type alarm struct {
	at     instant
	key    keyNumber
	serial uint32 // it counts only while the key has the same
}

// alarmQueue is a heap with the earliest alarm first.
type alarmQueue struct{ heapArray[alarm] }

func (q *alarmQueue) Less(i, j int) bool { return q.Items[i].at.before(q.Items[j].at) }

// setDeadline takes the end for none.
func (t *keyTable) setDeadline(n keyNumber, at instant) error {
	k := t.at(n)
	sooner := at.before(k.deadline)
	k.deadline = at
	if !sooner {
		return nil
	}
	if err := t.alarms.Reserve(1); err != nil {
		return err
	}
	k.alarm++
	t.alarms.Items = append(t.alarms.Items, alarm{at: at, key: n, serial: k.alarm})
	heap.Push(&t.alarms, nil)
	return nil
}

// earliestAlarm returns a time before which no deadline comes.
func (t *keyTable) earliestAlarm() instant {
	if t.alarms.Len() == 0 {
		return end
	}
	return t.alarms.Items[0].at
}

// wakeDue wakes the keys whose deadline the watermark has reached.
func (t *keyTable) wakeDue(watermark instant) {
	for t.alarms.Len() > 0 && !watermark.before(t.earliestAlarm()) {
		first := &t.alarms.Items[0]
		switch k := t.at(first.key); {
		case first.serial != k.alarm || k.deadline == end:
			heap.Pop(&t.alarms)
		case watermark.before(k.deadline):
			first.at = k.deadline
			heap.Fix(&t.alarms, 0)
		default:
			k.deadline = end
			t.wake(first.key)
			heap.Pop(&t.alarms)
		}
	}
}
