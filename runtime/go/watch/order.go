package watch

import "reflect"

// Order has a test's loop go through a map in the same order in every run. Tests often keep their cases in a map, and
// calls are matched between runs by their turn.
type Order struct {
	over    reflect.Value
	entries []entry
}

// InOrder is given whatever a loop ranges over. The order of anything but a map is left alone.
func InOrder(over any) *Order {
	value := reflect.ValueOf(over)
	if value.Kind() != reflect.Map {
		return nil
	}
	return &Order{over: value, entries: sortedEntries(value)}
}

// Next starts each round of the loop, and puts the next entry into the loop's variables.
func (order *Order) Next(key, item any) {
	if order == nil || len(order.entries) == 0 {
		return
	}
	next := order.entries[0]
	order.entries = order.entries[1:]
	if current := order.over.MapIndex(next.key); current.IsValid() {
		next.item = current
	}
	if key != nil {
		reflect.ValueOf(key).Elem().Set(next.key)
	}
	if item != nil {
		reflect.ValueOf(item).Elem().Set(next.item)
	}
}
