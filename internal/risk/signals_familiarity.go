package risk

// familiaritySignals ask whether the event looks like its subject. Only the device and the network
// earn credit, and only against a history.
var familiaritySignals = []Signal{
	finding("no_history", "NO_HISTORY", func(f *Features) bool { return !f.HasHistory },
		"The subject has no trusted history."),
	finding("dormant", "DORMANT_ACCOUNT",
		func(f *Features) bool { return f.Dormant && !f.EventType.Has(OpensAccount) },
		"The account is over a day old, and has no trusted history."),
	credit("known_device", "KNOWN_DEVICE", knownDevice,
		"The subject has used this device ID, but with another fingerprint and in another country.",
		"The subject began to use this device in the last 24 hours.",
		"The subject has used this device before."),
	// Identical phones share a fingerprint, so it softens the finding and never lifts it.
	penalty("new_device", "NEW_DEVICE", newDevice,
		"This device is new for the subject, though its address and fingerprint are not.",
		"This device is new for the subject, though its address is not.",
		"This device is new for the subject, though its fingerprint is not.",
		"This device is new for the subject."),
	finding("no_device_id", "NO_DEVICE_ID",
		func(f *Features) bool {
			return f.HasHistory && f.HasToken && !f.FromLog && !f.HasDeviceID && !f.NewDevice
		},
		"The browser keeps no device ID, as is usual for the subject."),
	penalty("new_browser", "NEW_BROWSER", newBrowser,
		"This browser, or this version of it, is new for the subject.",
		"This browser's time zone or language is new for the subject.",
		"This browser and system are new for the subject.",
		"This browser and system are new for the subject.",
		"This device ID was last seen in another browser."),
	penalty("new_fingerprint", "NEW_BROWSER", newFingerprint,
		"This device's fingerprint changed, and no browser update explains it."),
	credit("known_network", "KNOWN_NETWORK", knownNetwork,
		"The subject has used this network provider before.",
		"The subject has used an address near this one before.",
		"The subject has used this address before."),
	penalty("new_network", "NEW_NETWORK", newNetwork, "This network is new for the subject."),
	penalty("new_country", "NEW_COUNTRY",
		func(f *Features) float64 { return level(f.NewCountry && f.deviceSpeaks(), f.NewCountry) },
		"This country is new for the subject."),
	penalty("travel", "IMPOSSIBLE_TRAVEL", travel,
		"Nobody could have come this far since the subject's last trusted event."),
}

// Where no device speaks either way, the network and the browser carry more of the weight.
func (f *Features) deviceSpeaks() bool { return f.KnownDevice || f.NewDevice }

// Within a country, phones change their carrier, gateway and fingerprint as a matter of course.
func (f *Features) atHome() bool { return f.Country != "" && !f.NewCountry }

func knownDevice(f *Features) float64 {
	// An update changes a fingerprint and a trip changes a country, but a copied ID changes both.
	copied := f.DeviceFingerprintChanged && f.NewNetwork && f.NewCountry
	return level(f.KnownDevice && copied, f.KnownDevice && !f.ProvenDevice(), f.KnownDevice)
}

func newDevice(f *Features) float64 {
	if !f.NewDevice {
		return 0
	}
	return level(f.KnownAddress && f.KnownFingerprint, f.KnownAddress, f.KnownFingerprint, true)
}

func newBrowser(f *Features) float64 {
	switch {
	case f.DeviceBrowserChanged:
		return 5 // an ID lives in one browser's storage, and gets into another by being copied
	case f.KnownDevice:
		return 0 // the same browser, at most updated
	case f.NewDevice && f.KnownAddress:
		// A second device at home has another browser as a matter of course. A thief can copy the
		// subject's browser far more easily than their address.
		return level(f.NewBrowser || f.NewLocale || f.NewUserAgent || f.NewTLSClient)
	case f.NewBrowser && f.NewDevice:
		return 3
	case f.NewBrowser:
		return 4
	case f.NewLocale:
		return 2
	}
	return level((f.NewUserAgent || f.NewTLSClient) && !f.FirstDevice)
}

func newFingerprint(f *Features) float64 {
	changed := f.DeviceFingerprintChanged && f.NewNetwork && !f.NewUserAgent
	return level(changed && !f.NewCountry, changed)
}

func knownNetwork(f *Features) float64 {
	if !f.HasHistory {
		return 0
	}
	return level(f.KnownProvider && !f.KnownBlock && !f.KnownAddress, f.KnownBlock && !f.KnownAddress, f.KnownAddress)
}

func newNetwork(f *Features) float64 {
	if !f.NewNetwork {
		return 0
	}
	return level(f.ProvenDevice() && !f.NewCountry, f.FirstDevice, f.deviceSpeaks(), true)
}

func travel(f *Features) float64 {
	if !f.ImpossibleTravel || f.FirstDevice && f.atHome() {
		return 0
	}
	near := f.KnownAddress || f.KnownBlock // the subject's own VPN going on or off
	if f.atHome() && f.NewDevice && f.KnownAddress {
		return 0 // the position that was wrong is the earlier one
	}
	return level(f.atHome() && f.ProvenDevice(), near, !f.KnownDevice || f.KnownProvider, true)
}
