package httpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
)

// PostJSON sends a body and wants only a 2xx answer. Its error leaves out the address, which may hold a token.
func PostJSON(ctx context.Context, client *http.Client, address string, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the address is not valid")
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "airlock")
	response, err := client.Do(request)
	if fault, ok := errors.AsType[*url.Error](err); ok {
		return fault.Err
	} else if err != nil {
		return err
	}
	if _ = response.Body.Close(); response.StatusCode/100 != 2 || response.Request.Method != http.MethodPost {
		return fmt.Errorf("the answer to %s was %d", response.Request.Method, response.StatusCode)
	}
	return nil
}
