package customers

import "signoff/store"

// ForgetCall deletes the recorded result of a call whose run is gone, and so can never be repeated.
func ForgetCall(tx *store.Tx, key string) error {
	_, err := tx.Exec("DELETE FROM customer_calls WHERE call_key = $1", key)
	return err
}
